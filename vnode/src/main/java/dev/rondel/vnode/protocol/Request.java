package dev.rondel.vnode.protocol;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.WriteOptions;
import dev.rondel.vnode.call.Codec;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.call.Question;
import dev.rondel.vnode.local.Copy;
import dev.rondel.vnode.local.HashTrees;
import java.util.List;
import java.util.Optional;

/** What one node asks of a vnode, its own or another's. {@code R} is the answer. */
sealed interface Request<R> extends Question<Vnode, R> {
    /** A write for you to store, replicate and answer for. */
    sealed interface Writing extends Request<CausalContext> {
        @Override
        default Codec<CausalContext> answer() {
            return Answers.CONTEXT;
        }
    }

    /** Turn this update into a delta and replicate it. It must not be asked twice, so a node asks it only of itself. */
    record Coordinate(Bytes key, Update update, WriteOptions options) implements Writing {
        @Override
        public void encode(Encoder out) {
            update.encode(out.u8(21).bytes(key));
            options.encode(out);
        }

        @Override
        public void askOf(Vnode vnode, Reply<CausalContext> reply) {
            vnode.coordinate(this, reply);
        }
    }

    /** Turn these updates into deltas, in order, and send those back without storing them. */
    record Draft(Bytes key, List<Update> updates) implements Request<Answers.Drafts> {
        @Override
        public void encode(Encoder out) {
            out.u8(0).bytes(key).list(updates, Update::encode);
        }

        @Override
        public Codec<Answers.Drafts> answer() {
            return Answers.DRAFTS;
        }

        @Override
        public void askOf(Vnode vnode, Reply<Answers.Drafts> reply) {
            vnode.draft(this, reply);
        }
    }

    /**
     * Replicate these deltas, which have their dots. Each may build on those before it, so they travel together.
     *
     * @param round of reaping, in which they were made
     */
    record Deliver(Bytes key, long round, List<Bytes> deltas, WriteOptions options) implements Writing {
        /** Later than any round, for a value that is never reaped. */
        static final long ANY_ROUND = Long.MAX_VALUE;

        @Override
        public void encode(Encoder out) {
            options.encode(out.u8(20).bytes(key).varint(round).list(deltas, (delta, o) -> o.bytes(delta)));
        }

        @Override
        public void askOf(Vnode vnode, Reply<CausalContext> reply) {
            vnode.deliver(this, reply);
        }
    }

    /** A request whose answer is only that it is done. */
    sealed interface Command extends Request<Done> {
        @Override
        default Codec<Done> answer() {
            return Done.CODEC;
        }
    }

    /**
     * Apply this delta, and answer once it is durable.
     *
     * @param owedTo the primaries that the receiver stands in for
     * @param ringVersion by which the sender chose the replicas
     * @param round of reaping, in which the delta was made
     */
    record Replicate(Bytes key, long ringVersion, long round, List<NodeId> owedTo, Bytes delta) implements Command {
        @Override
        public void encode(Encoder out) {
            out.u8(1)
                    .bytes(key)
                    .fixed64(ringVersion)
                    .varint(round)
                    .list(owedTo, NodeId::encode)
                    .bytes(delta);
        }

        @Override
        public void askOf(Vnode vnode, Reply<Done> reply) {
            vnode.replicate(this, reply);
        }
    }

    /** Send your copy, unless it has this hash or is too large. For repair, it comes without its rows. */
    record Probe(Bytes key, long knownHash, boolean isRepair, int maxBytes) implements Request<Optional<Copy>> {
        /** No value has this hash, as theirs are odd, nor has an absent one. */
        static final long UNKNOWN = 2;

        Probe(Bytes key, long knownHash, boolean isRepair) {
            this(key, knownHash, isRepair, ReadOptions.ANY_SIZE);
        }

        @Override
        public void encode(Encoder out) {
            out.u8(3).bytes(key).fixed64(knownHash).bool(isRepair).varint(maxBytes);
        }

        @Override
        public Codec<Optional<Copy>> answer() {
            return Answers.COPY;
        }

        @Override
        public void askOf(Vnode vnode, Reply<Optional<Copy>> reply) {
            vnode.probe(this, reply);
        }
    }

    /**
     * Come to include this copy, fetching what you lack from the source; answer then, or once that is durable. A copy of
     * a replica goes without its rows: by the time it arrives they may have been deleted and reaped.
     */
    record Offer(Bytes key, NodeId source, boolean durably, Copy copy) implements Command {
        @Override
        public void encode(Encoder out) {
            source.encode(out.u8(4).bytes(key));
            copy.encode(out.bool(durably));
        }

        @Override
        public void askOf(Vnode vnode, Reply<Done> reply) {
            vnode.offer(this, reply);
        }

        @Override
        public boolean isRepair() {
            return true;
        }
    }

    /**
     * Send the updates with these dots.
     *
     * @param from the position in your log that your last answer ended at, or {@link #SEARCH}
     */
    record Want(Bytes key, CausalContext dots, long from) implements Request<Answers.Missing> {
        static final long SEARCH = -1;

        @Override
        public void encode(Encoder out) {
            dots.encode(out.u8(5).bytes(key));
            out.fixed64(from);
        }

        @Override
        public Codec<Answers.Missing> answer() {
            return Answers.MISSING;
        }

        @Override
        public void askOf(Vnode vnode, Reply<Answers.Missing> reply) {
            vnode.want(this, reply);
        }

        @Override
        public boolean isRepair() {
            return true;
        }
    }

    /** Send the first page of the value's rows or, given a session, the next. */
    record Export(Bytes key, long session) implements Request<Answers.Rows> {
        @Override
        public void encode(Encoder out) {
            out.u8(6).bytes(key).fixed64(session);
        }

        @Override
        public Codec<Answers.Rows> answer() {
            return Answers.ROWS;
        }

        @Override
        public void askOf(Vnode vnode, Reply<Answers.Rows> reply) {
            vnode.export(this, reply);
        }

        @Override
        public boolean isRepair() {
            return true;
        }
    }

    /** A request for part of a data type. */
    sealed interface Query extends Request<Answers.Elements> {
        @Override
        default Codec<Answers.Elements> answer() {
            return Answers.ELEMENTS;
        }
    }

    /** Start reading a selection from your copy, which must include the context. */
    record Select(Bytes key, Kind kind, Selection selection, CausalContext atLeast) implements Query {
        @Override
        public void encode(Encoder out) {
            selection.encode(out.u8(7).bytes(key).u8(kind.code()));
            atLeast.encode(out);
        }

        @Override
        public void askOf(Vnode vnode, Reply<Answers.Elements> reply) {
            vnode.select(this, reply);
        }
    }

    /** Send the next batch of a selection. */
    record SelectMore(Bytes key, long session) implements Query {
        @Override
        public void encode(Encoder out) {
            out.u8(8).bytes(key).fixed64(session);
        }

        @Override
        public void askOf(Vnode vnode, Reply<Answers.Elements> reply) {
            vnode.selectMore(this, reply);
        }
    }

    /** Forget a session whose rest is not wanted. */
    record Close(long session) implements Command {
        @Override
        public void encode(Encoder out) {
            out.u8(9).fixed64(session);
        }

        @Override
        public void askOf(Vnode vnode, Reply<Done> reply) {
            vnode.close(this, reply);
        }
    }

    /** Send the hashes of these branches' leaves or, if none is named, of the branches; none if their sum is known. */
    record Hashes(int minNVal, long knownSum, List<Integer> branches) implements Request<List<Long>> {
        @Override
        public void encode(Encoder out) {
            out.u8(10).varint(minNVal).fixed64(knownSum).list(branches, (branch, o) -> o.u8(branch));
        }

        @Override
        public Codec<List<Long>> answer() {
            return Answers.HASHES;
        }

        @Override
        public void askOf(Vnode vnode, Reply<List<Long>> reply) {
            vnode.hashes(this, reply);
        }

        @Override
        public boolean isRepair() {
            return true;
        }
    }

    /** Send the keys in these leaves of the hash tree. */
    record Keys(int minNVal, List<Integer> leaves) implements Request<List<HashTrees.KeyHash>> {
        @Override
        public void encode(Encoder out) {
            out.u8(11).varint(minNVal).list(leaves, (leaf, o) -> o.varint(leaf));
        }

        @Override
        public Codec<List<HashTrees.KeyHash>> answer() {
            return Answers.KEYS;
        }

        @Override
        public void askOf(Vnode vnode, Reply<List<HashTrees.KeyHash>> reply) {
            vnode.keys(this, reply);
        }

        @Override
        public boolean isRepair() {
            return true;
        }
    }

    static Request<?> decode(Decoder in) {
        int tag = in.u8();
        return switch (tag) {
            case 0 -> new Draft(in.bytes(), in.list(Update::decode));
            case 1 -> new Replicate(in.bytes(), in.fixed64(), in.varint(), in.list(NodeId::decode), in.bytes());
            case 3 -> new Probe(in.bytes(), in.fixed64(), in.bool(), in.smallVarint());
            case 4 -> new Offer(in.bytes(), NodeId.decode(in), in.bool(), Copy.decode(in));
            case 5 -> new Want(in.bytes(), CausalContext.decode(in), in.fixed64());
            case 6 -> new Export(in.bytes(), in.fixed64());
            case 7 -> new Select(in.bytes(), Kind.ofCode(in.u8()), Selection.decode(in), CausalContext.decode(in));
            case 8 -> new SelectMore(in.bytes(), in.fixed64());
            case 9 -> new Close(in.fixed64());
            case 10 -> new Hashes(in.smallVarint(), in.fixed64(), in.list(Decoder::u8));
            case 11 -> new Keys(in.smallVarint(), in.list(Decoder::smallVarint));
            case 20 -> new Deliver(in.bytes(), in.varint(), in.list(Decoder::bytes), WriteOptions.decode(in));
            case 21 -> new Coordinate(in.bytes(), Update.decode(in), WriteOptions.decode(in));
            default -> throw new MalformedException("unknown request " + tag);
        };
    }
}
