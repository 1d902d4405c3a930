package dev.rondel.txn.protocol;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.ring.BucketType;
import dev.rondel.ring.ClusterState;
import dev.rondel.txn.Dataset;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What replicas must keep, as the metadata log has it. Every vote is given at one epoch, so a coordinator that checks a
 * request against this knows that no replica which answers has collected what it needs.
 *
 * @param shortestHistory of any transactional type; 0 if there is none
 */
record Retention(Horizon horizon, SortedMap<String, Dataset> datasets, long shortestHistory, long longestHistory) {
    static final String HORIZON_ENTRY = "txn/horizon";
    static final String DATASET_ENTRY = "txn/dataset/";

    private static final long MICROS_PER_SECOND = 1_000_000;

    /**
     * Times that never fall.
     *
     * @param collected a type's versions are kept from its history before this
     * @param closed ids below this can take no new lock
     * @param forgotten ids below this hold no lock anywhere, and their registers may be gone
     */
    record Horizon(long collected, long closed, long forgotten) {
        static Horizon of(@Nullable Bytes entry) {
            if (entry == null) return new Horizon(0, 0, 0);
            Decoder in = new Decoder(entry);
            return new Horizon(in.varint(), in.varint(), in.varint());
        }

        Bytes raisedTo(long newCollected, long newClosed, long newForgotten) {
            return new Encoder()
                    .varint(Math.max(collected, newCollected))
                    .varint(Math.max(closed, newClosed))
                    .varint(Math.max(forgotten, newForgotten))
                    .toBytes();
        }
    }

    static Retention of(ClusterState state) {
        SortedMap<String, Dataset> datasets = new TreeMap<>();
        state.entries().forEach((name, value) -> {
            if (name.startsWith(DATASET_ENTRY))
                datasets.put(name.substring(DATASET_ENTRY.length()), Dataset.decode(new Decoder(value)));
        });
        List<Long> histories =
                transactionalTypes(state).map(Retention::history).sorted().toList();
        Horizon horizon = Horizon.of(state.entries().get(HORIZON_ENTRY));
        if (histories.isEmpty()) return new Retention(horizon, datasets, 0, 0);
        return new Retention(horizon, datasets, histories.get(0), histories.getLast());
    }

    static Stream<BucketProps> transactionalTypes(ClusterState state) {
        return state.types().stream()
                .filter(BucketType::isActive)
                .map(BucketType::props)
                .filter(BucketProps::isTransactional);
    }

    static long history(BucketProps props) {
        return props.historySeconds() * MICROS_PER_SECOND;
    }

    boolean isInUse() {
        return longestHistory > 0;
    }

    /** From this time on, every snapshot of the type is whole. */
    long keptFrom(BucketProps props) {
        return horizon.collected - history(props);
    }

    /** Whether a dataset keeps the bucket as it was at some time from {@code from} up to but without {@code to}. */
    boolean pins(BucketId bucket, long from, long to) {
        return datasets.values().stream()
                .anyMatch(dataset -> from <= dataset.time()
                        && dataset.time() < to
                        && dataset.buckets().contains(bucket));
    }

    /** Throws unless the bucket's snapshot at the time is whole. */
    void checkKept(BucketId bucket, BucketProps props, long time) {
        if (time < keptFrom(props) && !pins(bucket, time, time + 1)) throw Checks.tooOld(bucket, props, time);
    }
}
