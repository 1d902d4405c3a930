package dev.rondel.server.backup;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.List;

/** Some items of a long answer, and the session that has the rest, if there is more. */
record Page(List<Bytes> items, long session) {
    static final int BYTES = 256 << 10;

    static Page decode(Decoder in) {
        return new Page(in.list(Decoder::bytes), in.fixed64());
    }

    Bytes encode() {
        return new Encoder().raw(Step.listOf(items)).fixed64(session).toBytes();
    }
}
