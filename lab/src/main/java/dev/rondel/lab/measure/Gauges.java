package dev.rondel.lab.measure;

import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.NodeProcess;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Reads a cluster's statistics and prints results. */
final class Gauges {
    static final String LOG_BYTES = "storage_bytes_appended";
    static final String DISK_BYTES = "storage_disk_bytes";
    static final String NETWORK_BYTES = "replica_bytes_sent_total";
    static final String REPAIR_BYTES = "repair_bytes_sent_total";

    private Gauges() {}

    /** The statistic, added up over the running nodes. */
    static long sum(Cluster cluster, String name) {
        try {
            long sum = 0;
            for (NodeProcess node : cluster.nodes()) {
                if (node.isRunning()) sum += node.stat(name);
            }
            return sum;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void print(String line) {
        System.out.println(line);
    }

    /** A figure is worth nothing if the answers were wrong. */
    static void require(boolean condition, String what) {
        if (!condition) throw new IllegalStateException("expected " + what);
    }
}
