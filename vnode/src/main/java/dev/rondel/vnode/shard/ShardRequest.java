package dev.rondel.vnode.shard;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Codec;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.call.Question;
import java.util.List;

/** What one node asks another of the shards that it holds. {@code R} is the answer. */
sealed interface ShardRequest<R> extends Question<ShardServer, R> {
    /**
     * Run the task on a view of the shard: a new one, or the session's with these deltas laid over it.
     *
     * @param atLeast what a new view must include
     */
    record Look<R>(Bytes key, long session, CausalContext atLeast, List<Bytes> deltas, Task<R> task)
            implements ShardRequest<Seen<R>> {
        @Override
        public void encode(Encoder out) {
            atLeast.encode(out.u8(0).bytes(key).fixed64(session));
            task.encode(out.list(deltas, (delta, o) -> o.bytes(delta)));
        }

        @Override
        public Codec<Seen<R>> answer() {
            return new Codec<>(
                    (seen, out) -> {
                        seen.context.encode(out.fixed64(seen.session));
                        task.result().encoder().accept(seen.result, out.list(seen.marks, Mark::encode));
                    },
                    in -> new Seen<>(
                            in.fixed64(),
                            CausalContext.decode(in),
                            in.list(Mark::decode),
                            task.result().decoder().apply(in)));
        }

        @Override
        public void askOf(ShardServer server, Reply<Seen<R>> reply) {
            server.look(this, reply);
        }
    }

    /** What a view holds, and what its task made of that. The view stays open under the session. */
    record Seen<R>(long session, CausalContext context, List<Mark> marks, R result) {}

    /** Send the next batch of the session's selection; asking for no bytes just keeps the session open. */
    record More(Bytes key, long session, int maxBytes) implements ShardRequest<Task.Slice> {
        @Override
        public void encode(Encoder out) {
            out.u8(1).bytes(key).fixed64(session).varint(maxBytes);
        }

        @Override
        public Codec<Task.Slice> answer() {
            return Task.Slice.CODEC;
        }

        @Override
        public void askOf(ShardServer server, Reply<Task.Slice> reply) {
            server.more(this, reply);
        }
    }

    /** Forget these sessions. */
    record Close(List<Long> sessions) implements ShardRequest<Done> {
        @Override
        public void encode(Encoder out) {
            out.u8(2).list(sessions, (session, o) -> o.fixed64(session));
        }

        @Override
        public Codec<Done> answer() {
            return Done.CODEC;
        }

        @Override
        public void askOf(ShardServer server, Reply<Done> reply) {
            server.close(this, reply);
        }
    }

    /** Look for these dots in all your shards of the value with this key. */
    record Search(Bytes key, ShardContexts dots) implements ShardRequest<Found> {
        @Override
        public void encode(Encoder out) {
            dots.encode(out.u8(3).bytes(key));
        }

        @Override
        public Codec<Found> answer() {
            return new Codec<>(
                    (found, out) -> found.existing.encode(
                            out.list(found.parcels, Parcel::encode).bool(found.isTooLarge)),
                    in -> new Found(in.list(Parcel::decode), in.bool(), ShardContexts.decode(in)));
        }

        @Override
        public void askOf(ShardServer server, Reply<Found> reply) {
            server.search(this, reply);
        }
    }

    /**
     * What a search turned up.
     *
     * @param isTooLarge whether there are more parcels than fit in an answer, which then has none
     * @param existing the dots that the node has applied or holds a parcel of
     */
    record Found(List<Parcel> parcels, boolean isTooLarge, ShardContexts existing) {}

    /** Send the context of your copy of the shard, once that copy is durable. */
    record Holds(Bytes key) implements ShardRequest<CausalContext> {
        @Override
        public void encode(Encoder out) {
            out.u8(4).bytes(key);
        }

        @Override
        public Codec<CausalContext> answer() {
            return new Codec<>(CausalContext::encode, CausalContext::decode);
        }

        @Override
        public void askOf(ShardServer server, Reply<CausalContext> reply) {
            server.holds(this, reply);
        }
    }

    static ShardRequest<?> decode(Decoder in) {
        int tag = in.u8();
        return switch (tag) {
            case 0 ->
                new Look<>(
                        in.bytes(), in.fixed64(), CausalContext.decode(in), in.list(Decoder::bytes), Task.decode(in));
            case 1 -> new More(in.bytes(), in.fixed64(), in.smallVarint());
            case 2 -> new Close(in.list(Decoder::fixed64));
            case 3 -> new Search(in.bytes(), ShardContexts.decode(in));
            case 4 -> new Holds(in.bytes());
            default -> throw new MalformedException("unknown shard request " + tag);
        };
    }
}
