package dev.rondel.vnode.query;

import dev.rondel.config.Endpoint;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Codec;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.call.Question;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The questions of the query protocol. None leaves any state behind but a report that soon lapses. */
final class Inquiry {
    private static final int SCAN = 0;
    private static final int ADDRESS = 1;
    private static final int OWED = 2;

    private Inquiry() {}

    static Question<Queries, ?> decode(Decoder in) {
        int tag = in.u8();
        return switch (tag) {
            case SCAN ->
                new Scan(
                        Search.decode(in),
                        in.bool() ? Slice.of(in.bytes()) : null,
                        BitSet.valueOf(in.bytes().asBuffer()),
                        in.bytes(),
                        in.smallVarint());
            case ADDRESS -> new Address();
            case OWED -> new Owed(in.list(NodeId::decode));
            default -> throw new MalformedException("no question has the tag " + tag);
        };
    }

    /** Asks for the next results among the values stored in some partitions. */
    record Scan(Search search, @Nullable Slice slice, BitSet partitions, Bytes from, int maxResults)
            implements Question<Queries, Step> {
        @Override
        public void encode(Encoder out) {
            search.encode(out.u8(SCAN));
            out.bool(slice != null);
            if (slice != null) out.bytes(slice.toBytes());
            out.bytes(Bytes.wrap(partitions.toByteArray())).bytes(from).varint(maxResults);
        }

        @Override
        public Codec<Step> answer() {
            return Step.CODEC;
        }

        @Override
        public void askOf(Queries node, Reply<Step> reply) {
            node.scan(this, reply);
        }
    }

    /**
     * What one bounded scan found, which may be nothing though more follows.
     *
     * @param next the row to go on from, at any replica; null at the end
     */
    record Step(List<Bytes> positions, @Nullable Bytes next) {
        static final Codec<Step> CODEC = new Codec<>(
                (step, out) -> out.list(step.positions, (position, to) -> to.bytes(position))
                        .optionalBytes(step.next),
                in -> new Step(in.list(Decoder::bytes), in.optionalBytes()));
    }

    /** Asks where clients reach the node over Protocol Buffers. */
    record Address() implements Question<Queries, Endpoint> {
        private static final Codec<Endpoint> CODEC = new Codec<>(
                (address, out) -> out.text(address.host()).varint(address.port()),
                in -> new Endpoint(in.text(), in.smallVarint()));

        @Override
        public void encode(Encoder out) {
            out.u8(ADDRESS);
        }

        @Override
        public Codec<Endpoint> answer() {
            return CODEC;
        }

        @Override
        public void askOf(Queries node, Reply<Endpoint> reply) {
            reply.ok(node.address());
        }
    }

    /** Tells which nodes the sender holds hints for. */
    record Owed(List<NodeId> nodes) implements Question<Queries, Done> {
        @Override
        public void encode(Encoder out) {
            out.u8(OWED).list(nodes, NodeId::encode);
        }

        @Override
        public Codec<Done> answer() {
            return Done.CODEC;
        }

        @Override
        public void askOf(Queries node, Reply<Done> reply) {
            node.laggards().reported(nodes);
            reply.ok(Done.DONE);
        }
    }
}
