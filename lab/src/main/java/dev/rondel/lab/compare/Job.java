package dev.rondel.lab.compare;

import dev.rondel.lab.ycsb.RecordStore;
import dev.rondel.lab.ycsb.YcsbWorkload;
import dev.rondel.lab.ycsb.YcsbWorkload.Mix;
import dev.rondel.tools.bench.DataTypeWorkload;
import dev.rondel.tools.bench.ObjectWorkload;
import dev.rondel.tools.bench.TransferWorkload;
import dev.rondel.tools.bench.Workload;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The workloads of the comparison. */
enum Job {
    INSERT("Insert"),
    READ("Read"),
    READ_THEN_WRITE("Read, then write"),
    COUNTER("Counter increment"),
    SET("Set add"),
    LARGE_SET("Add to a large set"),
    LARGE_MAP("Update in a large map"),
    TRANSFER("Transfer"),
    YCSB_A("YCSB A: 50% updates"),
    YCSB_B("YCSB B: 5% updates"),
    YCSB_C("YCSB C: reads"),
    YCSB_D("YCSB D: latest"),
    YCSB_E("YCSB E: scans"),
    YCSB_F("YCSB F: read-modify-write");

    final String title;

    Job(String title) {
        this.title = title;
    }

    /** A workload for each of the jobs that the store can do, to be preloaded in order. */
    static Map<Job, Workload> workloads(Collection<Job> jobs, Contender store, int keys, int valueSize, Executor loop) {
        Factory factory = new Factory(store, keys, valueSize, loop);
        Map<Job, Workload> workloads = new EnumMap<>(Job.class);
        jobs.stream()
                .sorted()
                .distinct()
                .forEach(job -> factory.create(job).ifPresent(made -> workloads.put(job, made)));
        return workloads;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static final class Factory {
        private final Contender store;
        private final int keys;
        private final int valueSize;
        private final Executor loop;
        private @Nullable RecordStore sharedTable;

        Factory(Contender store, int keys, int valueSize, Executor loop) {
            this.store = store;
            this.keys = keys;
            this.valueSize = valueSize;
            this.loop = loop;
        }

        Optional<Workload> create(Job job) {
            return switch (job) {
                case INSERT -> Optional.of(ObjectWorkload.insert(store.objects(), valueSize));
                case READ -> Optional.of(ObjectWorkload.read(store.objects(), keys, valueSize));
                case READ_THEN_WRITE -> Optional.of(ObjectWorkload.update(store.objects(), keys, valueSize));
                case COUNTER -> store.dataTypes("counters").map(counters -> DataTypeWorkload.counter(counters, keys));
                case SET -> store.dataTypes("sets").map(sets -> DataTypeWorkload.set(sets, keys));
                case LARGE_SET -> store.dataTypes("sets").map(sets -> DataTypeWorkload.largeSet(sets, keys));
                case LARGE_MAP -> store.dataTypes("maps").map(maps -> DataTypeWorkload.largeMap(maps, keys));
                case TRANSFER -> store.transactions().map(accounts -> new TransferWorkload(accounts, keys));
                case YCSB_A -> onSharedTable(Mix.A);
                case YCSB_B -> onSharedTable(Mix.B);
                case YCSB_C -> onSharedTable(Mix.C);
                case YCSB_D -> onSharedTable(Mix.D);
                // It would insert the same keys as D.
                case YCSB_E -> Optional.of(new YcsbWorkload(Mix.E, store.records(), keys, true, loop));
                case YCSB_F -> onSharedTable(Mix.F);
            };
        }

        private Optional<Workload> onSharedTable(Mix mix) {
            boolean first = sharedTable == null;
            if (sharedTable == null) sharedTable = store.records();
            return Optional.of(new YcsbWorkload(mix, sharedTable, keys, first, loop));
        }
    }
}
