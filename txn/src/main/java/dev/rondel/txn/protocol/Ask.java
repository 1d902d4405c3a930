package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.paxos.Register;
import dev.rondel.ring.paxos.Request;
import dev.rondel.txn.TxnId;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Codec;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.call.Question;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What nodes ask of each other's {@link Replica}. A request with an epoch is served only at that epoch, and only by a
 * replica that may vote.
 */
sealed interface Ask<R> extends Question<Replica, R> {
    Codec<Long> TIME = new Codec<>((time, out) -> out.fixed64(time), Decoder::fixed64);

    static Ask<?> decode(Decoder in) {
        int tag = in.u8();
        return switch (tag) {
            case 0 -> new Read(in.varint(), in.varint(), in.list(Decoder::bytes));
            case 1 ->
                new Prepare(
                        in.varint(), Claimant.decode(in), in.list(Step::decode), in.bool() ? Request.decode(in) : null);
            case 2 -> new Propose(in.varint(), TxnId.decode(in), Request.decode(in));
            case 3 -> new Finish(in.list(Ending::decode));
            case 4 -> new Settle(in.varint(), in.varint(), in.list(Decoder::bytes));
            case 5 -> new ScanRange(in.varint(), in.list(Decoder::bytes), Range.decode(in));
            case 6 -> new WallTime();
            case 7 -> new Survey(in.oneOf(Table.ALL), in.bytes(), in.bytes(), in.bool());
            case 8 -> new Merge(in.varint(), in.list(Entry::decode));
            case 9 -> new Restore(in.varint(), in.varint(), in.list(Entry::decode));
            case 10 -> new OldestLock(in.varint());
            default -> throw new MalformedException("unknown transaction request " + tag);
        };
    }

    private static Encoder addresses(Encoder out, List<Bytes> addresses) {
        return out.list(addresses, (address, to) -> to.bytes(address));
    }

    /** Raises the floor to {@code at}, waits for the keys' prepared writes, and reads. */
    record Read(long epoch, long at, List<Bytes> addresses) implements Ask<List<Found>> {
        private static final Codec<List<Found>> ANSWER = new Codec<>(
                (all, out) -> out.list(all, (found, to) -> found.version().encode(to.varint(found.newest()))),
                in -> in.list(each -> new Found(each.varint(), Version.decode(each))));

        @Override
        public void encode(Encoder out) {
            Ask.addresses(out.u8(0).varint(epoch).varint(at), addresses);
        }

        @Override
        public Codec<List<Found>> answer() {
            return ANSWER;
        }

        @Override
        public void askOf(Replica replica, Reply<List<Found>> reply) {
            replica.read(this, reply);
        }
    }

    /** A key's version at the time asked for, and the time of its newest. */
    record Found(long newest, Version version) {}

    /** Round one: the steps whose keys the node keeps and, if it is an acceptor, the promise. */
    record Prepare(
            long epoch,
            Claimant claimant,
            List<Step> steps,
            @Nullable Request promise) implements Ask<Vote> {
        @Override
        public void encode(Encoder out) {
            claimant.encode(out.u8(1).varint(epoch));
            out.list(steps, Step::encode).bool(promise != null);
            if (promise != null) promise.encode(out);
        }

        @Override
        public Codec<Vote> answer() {
            return Vote.CODEC;
        }

        @Override
        public void askOf(Replica replica, Reply<Vote> reply) {
            replica.prepare(this, reply);
        }
    }

    /** Either phase of Paxos. */
    record Propose(long epoch, TxnId id, Request request) implements Ask<Register> {
        private static final Codec<Register> ANSWER = new Codec<>(Register::encode, Register::decode);

        @Override
        public void encode(Encoder out) {
            id.encode(out.u8(2).varint(epoch));
            request.encode(out);
        }

        @Override
        public Codec<Register> answer() {
            return ANSWER;
        }

        @Override
        public void askOf(Replica replica, Reply<Register> reply) {
            replica.propose(this, reply);
        }
    }

    /** Decisions that are chosen. They are true at any epoch. */
    record Finish(List<Ending> endings) implements Ask<Done> {
        @Override
        public void encode(Encoder out) {
            out.u8(3).list(endings, Ending::encode);
        }

        @Override
        public Codec<Done> answer() {
            return Done.CODEC;
        }

        @Override
        public void askOf(Replica replica, Reply<Done> reply) {
            replica.finish(endings, reply);
        }
    }

    /** A decision, with the committed steps that the node may have no lock for. */
    record Ending(TxnId id, Decision decision, List<Step> missed) {
        static Ending decode(Decoder in) {
            return new Ending(TxnId.decode(in), Decision.decode(in), in.list(Step::decode));
        }

        void encode(Encoder out) {
            id.encode(out);
            decision.encode(out);
            out.list(missed, Step::encode);
        }
    }

    /** Raises the floor to {@code at}, waits for the prepared writes under the prefixes, and answers with the floor. */
    record Settle(long epoch, long at, List<Bytes> prefixes) implements Ask<Long> {
        @Override
        public void encode(Encoder out) {
            addresses(out.u8(4).varint(epoch).varint(at), prefixes);
        }

        @Override
        public Codec<Long> answer() {
            return TIME;
        }

        @Override
        public void askOf(Replica replica, Reply<Long> reply) {
            replica.settle(this, reply);
        }
    }

    /** A read of a range of one bucket, which has a prefix in each group. */
    record ScanRange(long epoch, List<Bytes> prefixes, Range range) implements Ask<Stretch> {
        @Override
        public void encode(Encoder out) {
            range.encode(addresses(out.u8(5).varint(epoch), prefixes));
        }

        @Override
        public Codec<Stretch> answer() {
            return Stretch.CODEC;
        }

        @Override
        public void askOf(Replica replica, Reply<Stretch> reply) {
            replica.scan(this, reply);
        }
    }

    record WallTime() implements Ask<Long> {
        @Override
        public void encode(Encoder out) {
            out.u8(6);
        }

        @Override
        public Codec<Long> answer() {
            return TIME;
        }

        @Override
        public void askOf(Replica replica, Reply<Long> reply) {
            reply.ok(replica.wallMicros());
        }
    }

    /** Asks for the first page of a table's rows from one key up to another. */
    record Survey(Table table, Bytes from, Bytes to, boolean withRows) implements Ask<Excerpt> {
        @Override
        public void encode(Encoder out) {
            out.u8(7).u8(Table.ALL.indexOf(table)).bytes(from).bytes(to).bool(withRows);
        }

        @Override
        public Codec<Excerpt> answer() {
            return Excerpt.CODEC;
        }

        @Override
        public void askOf(Replica replica, Reply<Excerpt> reply) {
            replica.survey(this, reply);
        }

        @Override
        public boolean isRepair() {
            return true;
        }
    }

    /** Durably takes on another replica's rows and floor. */
    record Merge(long floor, List<Entry> entries) implements Ask<Done> {
        @Override
        public void encode(Encoder out) {
            out.u8(8).varint(floor).list(entries, Entry::encode);
        }

        @Override
        public Codec<Done> answer() {
            return Done.CODEC;
        }

        @Override
        public void askOf(Replica replica, Reply<Done> reply) {
            replica.merge(floor, entries, reply);
        }

        @Override
        public boolean isRepair() {
            return true;
        }
    }

    /** A merge that counts towards a quorum. */
    record Restore(long epoch, long floor, List<Entry> entries) implements Ask<Done> {
        @Override
        public void encode(Encoder out) {
            out.u8(9).varint(epoch).varint(floor).list(entries, Entry::encode);
        }

        @Override
        public Codec<Done> answer() {
            return Done.CODEC;
        }

        @Override
        public void askOf(Replica replica, Reply<Done> reply) {
            replica.restore(this, reply);
        }
    }

    /** Asks for the time of the oldest id that holds a lock, or may again after a crash. */
    record OldestLock(long epoch) implements Ask<Long> {
        @Override
        public void encode(Encoder out) {
            out.u8(10).varint(epoch);
        }

        @Override
        public Codec<Long> answer() {
            return TIME;
        }

        @Override
        public void askOf(Replica replica, Reply<Long> reply) {
            replica.oldestLock(epoch, reply);
        }
    }
}
