package dev.rondel.txn.protocol;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Outcome;
import dev.rondel.txn.Dataset;
import dev.rondel.txn.Moment;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.protocol.FailedException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes and removes the entries of the metadata log that pin snapshots. */
final class Datasets {
    private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,127}");
    private static final int MAX_DATASETS = 1_000;
    private static final int MAX_BUCKETS = 100;
    private static final long TIMEOUT_MILLIS = 30_000;

    private final Parts parts;
    private final Clock clock;

    Datasets(Parts parts, Clock clock) {
        this.parts = parts;
        this.clock = clock;
    }

    static Dataset named(Retention retention, String name) {
        Dataset dataset = retention.datasets().get(name);
        if (dataset == null) throw Checks.refusal("there is no dataset named '%s'".formatted(Bytes.utf8(name)));
        return dataset;
    }

    /** The time is closed first, so that the dataset never changes once it exists. */
    void create(String name, List<BucketId> named, Moment at, Reply<Dataset> reply) {
        if (!NAME.matcher(name).matches()) {
            throw Checks.refusal(
                    "'%s' cannot name a dataset; use up to 128 letters, digits, _, . and -, starting with neither of the last two"
                            .formatted(Bytes.utf8(name)));
        }
        List<BucketId> buckets = named.stream().distinct().sorted().toList();
        if (buckets.isEmpty() || buckets.size() > MAX_BUCKETS)
            throw Checks.refusal("a dataset holds from 1 to %d buckets".formatted(MAX_BUCKETS));
        List<Bytes> prefixes = buckets.stream()
                .flatMap(bucket -> Settling.prefixes(bucket, 0, 1, parts.state()).stream())
                .toList();
        long deadline = parts.nowMillis() + TIMEOUT_MILLIS;
        Reply<Long> closed = Reply.of(time -> add(new Dataset(name, buckets, time), reply), reply::failed);
        Reply<Long> chosen = Reply.of(time -> Settling.close(parts, time, prefixes, deadline, closed), reply::failed);
        clock.whenSet(reply, () -> {
            if (at instanceof Moment.Now) Settling.latest(parts, clock, prefixes, deadline, chosen);
            else chosen.ok(clock.timeOf(at, buckets));
        });
    }

    private void add(Dataset dataset, Reply<Dataset> reply) {
        Function<ClusterState, @Nullable Bytes> entry = state -> {
            Retention retention = Retention.of(state);
            if (retention.datasets().containsKey(dataset.name()))
                throw Checks.refusal("the dataset '%s' exists already; delete it first".formatted(dataset.name()));
            if (retention.datasets().size() >= MAX_DATASETS)
                throw Checks.refusal("too many datasets: the limit is %d".formatted(MAX_DATASETS));
            for (BucketId bucket : dataset.buckets())
                retention.checkKept(bucket, Checks.transactional(bucket, state), dataset.time());
            return encoded(dataset);
        };
        set(Retention.DATASET_ENTRY + dataset.name(), entry, Reply.of(done -> reply.ok(dataset), reply::failed));
    }

    void delete(String name, Reply<Done> reply) {
        set(
                Retention.DATASET_ENTRY + name,
                state -> {
                    named(Retention.of(state), name);
                    return null;
                },
                reply);
    }

    /** Enters a backup's datasets one by one, and then expires the ids from before its time. */
    void restore(long time, Iterator<Dataset> datasets, Reply<Done> reply) {
        if (!datasets.hasNext()) {
            set(Retention.HORIZON_ENTRY, state -> Retention.of(state).horizon().raisedTo(0, time, time), reply);
            return;
        }
        Dataset dataset = datasets.next();
        set(
                Retention.DATASET_ENTRY + dataset.name(),
                state -> encoded(dataset),
                Reply.of(done -> restore(time, datasets, reply), reply::failed));
    }

    private static Bytes encoded(Dataset dataset) {
        Encoder out = new Encoder();
        dataset.encode(out);
        return out.toBytes();
    }

    /** The author sees the very state that its entry would follow, and may throw a refusal. */
    private void set(String name, Function<ClusterState, @Nullable Bytes> author, Reply<Done> reply) {
        List<Failure> refusals = new ArrayList<>();
        Function<ClusterState, @Nullable Bytes> unlessRefused = state -> {
            try {
                return author.apply(state);
            } catch (FailedException refusal) {
                refusals.add(refusal.failure());
                return state.entries().get(name);
            }
        };
        parts.site.cluster().setEntry(name, unlessRefused, (Outcome outcome) -> {
            if (!refusals.isEmpty()) reply.failed(refusals.get(0));
            else if (outcome.isDone()) reply.ok(Done.DONE);
            else reply.failed(Failure.of(Failure.Reason.UNAVAILABLE, outcome.message()));
        });
    }
}
