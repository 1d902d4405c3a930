package dev.rondel.server.backup;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Codec;
import dev.rondel.vnode.call.Question;
import java.util.List;
import java.util.function.Consumer;

/** One bounded piece of a backup, restore or repair. The command line drives them, so a node touches no file for it. */
record Step(Op op, Bytes body) implements Question<Steward, Bytes> {
    private static final int FORMAT = 1;
    private static final List<Op> OPS = List.of(Op.values());
    private static final Codec<Bytes> ANSWER = new Codec<>((answer, out) -> out.raw(answer), Decoder::rest);

    /** The order is part of the message format. */
    enum Op {
        /** Answers a {@link Survey}. */
        SURVEY,
        /** Answers the {@link Schema}. */
        SCHEMA,
        /** Answers the members in the order in which to read a partition from them. */
        ORDER,
        SEAL,
        /** This and the next two answer a {@link Page}: of a partition's keys, of values, of transactional records. */
        LIST,
        READ,
        VERSIONS,
        /** Answers the next {@link Page} of a session. */
        MORE,
        HOLDS_DATA,
        /** Enters or, given nothing, removes the name of the backup that is being restored. */
        MARK,
        DECLARE,
        UNSEAL,
        /** Passes {@link Piece}s to the nodes that {@link #LOAD} them. */
        ROUTE,
        LOAD,
        LOAD_VERSIONS,
        REPAIR,
        REPAIR_STATUS,
        /** Has the members {@link #FREEZE} at once, and answers with the outline or the failure of each. */
        FREEZE_ALL,
        /** Answers an {@link Outline}. */
        FREEZE,
        RENEW_STILL,
        READ_STILL,
        /** A part of a {@link Piece} too large for one request. The last has the whole {@link #ROUTE}d. */
        FRAGMENT
    }

    static Step decode(Decoder in) {
        if (in.u8() != FORMAT) throw new MalformedException("it comes from another release of Rondel");
        return new Step(in.oneOf(OPS), in.rest());
    }

    @Override
    public void encode(Encoder out) {
        out.u8(FORMAT).u8(OPS.indexOf(op)).raw(body);
    }

    @Override
    public Codec<Bytes> answer() {
        return ANSWER;
    }

    @Override
    public void askOf(Steward steward, Reply<Bytes> reply) {
        steward.take(this, reply);
    }

    static Bytes encoded(Consumer<Encoder> writer) {
        Encoder out = new Encoder();
        writer.accept(out);
        return out.toBytes();
    }

    static Bytes listOf(List<Bytes> items) {
        return encoded(out -> out.list(items, (item, to) -> to.bytes(item)));
    }
}
