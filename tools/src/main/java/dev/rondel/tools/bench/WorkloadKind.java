package dev.rondel.tools.bench;

import java.util.Locale;

/** The workloads of {@code rondel bench}, each with the bucket type that {@code rondel dev} has for it. */
enum WorkloadKind {
    INSERT("plain", ""),
    READ("plain", ""),
    MIXED("plain", ""),
    COUNTER("counters", "counter"),
    SET("sets", "set"),
    MAP("maps", "map"),
    TRANSFER("txn", "");

    final String defaultType;
    /** What the bucket type's datatype property must be; empty for none. */
    final String datatype;

    WorkloadKind(String defaultType, String datatype) {
        this.defaultType = defaultType;
        this.datatype = datatype;
    }

    Workload create(RiakBucket bucket, BenchOptions options) {
        return switch (this) {
            case INSERT -> ObjectWorkload.insert(bucket, options.valueSize);
            case READ -> ObjectWorkload.read(bucket, options.keys, options.valueSize);
            case MIXED -> ObjectWorkload.mixed(bucket, options.keys, options.valueSize);
            case COUNTER -> DataTypeWorkload.counter(bucket, options.keys);
            case SET -> DataTypeWorkload.set(bucket, options.keys);
            case MAP -> DataTypeWorkload.map(bucket, options.keys, options.fields);
            case TRANSFER -> new TransferWorkload(bucket, options.keys);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
