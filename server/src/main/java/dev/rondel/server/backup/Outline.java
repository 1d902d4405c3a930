package dev.rondel.server.backup;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.vnode.shard.Reckoning;
import java.util.List;

/** What one member has frozen of a hashed value. */
record Outline(List<Entry.Name> copies, Reckoning reckoning) {
    static Outline decode(Decoder in) {
        return new Outline(in.list(Entry.Name::decode), Reckoning.decode(in));
    }

    void encode(Encoder out) {
        reckoning.encode(out.list(copies, Entry.Name::encode));
    }
}
