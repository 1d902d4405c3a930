package dev.rondel.txn.protocol;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.ring.NodeId;
import dev.rondel.txn.Dataset;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Transactions;
import dev.rondel.txn.TxnId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * The time that this node proposes. Safety never rests on it, but a time far ahead would drag every floor after it for
 * good. So the members compare clocks, and one that is far from the median uses the median.
 */
final class Clock {
    static final long POLL_MILLIS = 1_000;

    private static final long POLL_TIMEOUT_MILLIS = 300;
    private static final long TOLERANCE_MICROS = 30_000_000;
    private static final long MICROS_PER_MILLI = 1_000;

    private final Parts parts;
    private final List<Reply<Done>> waiting = new ArrayList<>();
    /** The cluster's time, less this node's monotonic time. */
    private long offsetMicros;

    private boolean isSet;
    private boolean isPolling;

    Clock(Parts parts) {
        this.parts = parts;
    }

    /** Runs a request once the clocks have been compared, and answers it if that fails or the work throws a refusal. */
    void whenSet(Reply<?> reply, Runnable work) {
        if (isSet) {
            Checks.guarded(reply, work);
            return;
        }
        waiting.add(Reply.of(done -> Checks.guarded(reply, work), reply::failed));
        poll();
    }

    long wall() {
        long agreed = monotonicMicros() + offsetMicros;
        long own = parts.site.loop().wallMicros();
        return Math.abs(own - agreed) <= TOLERANCE_MICROS ? own : agreed;
    }

    /** A hybrid time: the wall's, unless this node has seen a later one. Its snapshots are kept, and its ids open. */
    long now() {
        Retention.Horizon horizon = parts.retention().horizon();
        long open = Math.max(horizon.collected(), horizon.closed() + MICROS_PER_MILLI);
        return Math.max(Math.max(wall(), parts.replica.floor()), open);
    }

    /** Throws if a client's time is one that no clock may be moved to. */
    void check(String what, long time) {
        if (time < 0) throw Checks.refusal("%s is negative; times are microseconds since 1970".formatted(what));
        if (time <= wall() + Transactions.MAX_AHEAD_MICROS || time <= now()) return;
        throw Checks.refusal("%s is too far ahead: %d is more than 5 minutes past the cluster's time, %d"
                .formatted(what, time, wall()));
    }

    /** Whether a client's id is too old to use. Throws if it is too far ahead. */
    boolean hasExpired(TxnId id) {
        check("the id's time", id.timeMicros());
        Retention retention = parts.retention();
        return id.timeMicros()
                < Math.max(
                        wall() - retention.longestHistory(), retention.horizon().closed());
    }

    /** The time of a moment other than now, if it is one at which the buckets may be read. */
    long timeOf(Moment moment, Collection<BucketId> buckets) {
        if (moment instanceof Moment.Named named) {
            Dataset dataset = Datasets.named(parts.retention(), named.dataset());
            for (BucketId bucket : buckets) {
                if (!dataset.buckets().contains(bucket))
                    throw Checks.refusal("the dataset '%s' does not hold %s".formatted(dataset.name(), bucket));
            }
            return dataset.time();
        }
        long time = ((Moment.At) moment).time();
        check("the time", time);
        for (BucketId bucket : buckets) {
            if (!parts.retention().pins(bucket, time, time + 1)) checkWithinHistory(bucket, time);
        }
        return time;
    }

    void checkWithinHistory(BucketId bucket, long time) {
        BucketProps props = Checks.transactional(bucket, parts.state());
        if (time < wall() - Retention.history(props)) throw Checks.tooOld(bucket, props, time);
    }

    void poll() {
        if (isPolling) return;
        isPolling = true;
        List<NodeId> members = parts.state().ring().members();
        List<NodeId> reachable = members.stream().filter(parts::isReachable).toList();
        parts.askEach(reachable, new Ask.WallTime(), parts.nowMillis() + POLL_TIMEOUT_MILLIS, times -> {
            isPolling = false;
            if (times.size() >= Math.min(2, members.size())) adopt(times);
            List<Reply<Done>> woken = List.copyOf(waiting);
            waiting.clear();
            for (Reply<Done> reply : woken) {
                if (isSet) reply.ok(Done.DONE);
                else
                    reply.failed(Failure.of(
                            Failure.Reason.UNAVAILABLE, "transactions need a majority, and no other member answers"));
            }
        });
    }

    /** Of two medians, it takes the one nearer to the time so far, or at first the earlier, which does less harm. */
    private void adopt(List<Long> times) {
        List<Long> offsets =
                times.stream().map(time -> time - monotonicMicros()).sorted().toList();
        long earlier = offsets.get((offsets.size() - 1) / 2);
        long later = offsets.get(offsets.size() / 2);
        offsetMicros = isSet && Math.abs(later - offsetMicros) < Math.abs(earlier - offsetMicros) ? later : earlier;
        isSet = true;
    }

    private long monotonicMicros() {
        return parts.nowMillis() * MICROS_PER_MILLI;
    }
}
