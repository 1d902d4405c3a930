package dev.rondel.lab.compare;

import dev.rondel.lab.ycsb.RecordStore;
import dev.rondel.tools.bench.DataTypeStore;
import dev.rondel.tools.bench.ObjectStore;
import dev.rondel.tools.bench.TransactionalStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A running three-node cluster of one of the stores compared. Each call gives a new, empty key space, if it has such. */
interface Contender extends AutoCloseable {
    int NODES = 3;

    /** With its version. */
    String name();

    List<ProcessHandle> servers();

    ObjectStore objects();

    RecordStore records();

    /** For one data type, named as {@code rondel dev} names its bucket type. */
    default Optional<DataTypeStore> dataTypes(String type) {
        return Optional.empty();
    }

    /** For transactions across any two keys. */
    default Optional<TransactionalStore> transactions() {
        return Optional.empty();
    }

    @Override
    void close() throws IOException;
}
