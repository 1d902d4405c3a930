package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Encoder;
import dev.rondel.ring.paxos.Register;
import dev.rondel.vnode.call.Codec;
import java.util.List;

/**
 * A replica's answer to a prepare.
 *
 * @param isGranted whether it durably holds all the locks; if not, it took none
 * @param heads the newest version of each key asked for
 * @param register empty from a node that is no acceptor
 */
record Vote(boolean isGranted, long floor, List<Head> heads, Register register) {
    static final Codec<Vote> CODEC = new Codec<>(
            Vote::encode,
            in -> new Vote(
                    in.bool(),
                    in.varint(),
                    in.list(head -> new Head(head.varint(), head.bool())),
                    Register.decode(in)));

    record Head(long time, boolean isLive) {
        static final Head NONE = new Head(0, false);
    }

    private void encode(Encoder out) {
        out.bool(isGranted)
                .varint(floor)
                .list(heads, (head, to) -> to.varint(head.time).bool(head.isLive));
        register.encode(out);
    }
}
