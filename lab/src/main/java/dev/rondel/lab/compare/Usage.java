package dev.rondel.lab.compare;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What a cluster's processes have used so far, from Linux's {@code /proc}.
 *
 * @param cpuMicros user and system time of all threads, compilers and collectors included
 * @param compilerMicros that of each JIT compiler thread, as they come and go
 * @param privateBytes resident anonymous memory of the largest node
 */
record Usage(long cpuMicros, Map<String, Long> compilerMicros, long privateBytes) {
    private static final long MICROS_PER_TICK = 10_000;

    static Usage of(List<ProcessHandle> servers) {
        long cpu = 0;
        long memory = 0;
        Map<String, Long> compilers = new HashMap<>();
        for (ProcessHandle server : servers) {
            Path process = Path.of("/proc", Long.toString(server.pid()));
            try {
                cpu += micros(Files.readString(process.resolve("stat")));
                String status = Files.readString(process.resolve("status"));
                memory = Math.max(
                        memory, 1024 * Long.parseLong(status.replaceFirst("(?s).*RssAnon:\\s*(\\d+).*", "$1")));
            } catch (IOException e) {
                throw new UncheckedIOException(
                        "cannot read %s: the node has died, or this is not Linux".formatted(process), e);
            }
            for (File thread :
                    Objects.requireNonNull(process.resolve("task").toFile().listFiles())) {
                String stat = statOf(thread.toPath());
                if (stat.contains(" CompilerThre)")) compilers.put(thread.getName(), micros(stat));
            }
        }
        return new Usage(cpu, compilers, memory);
    }

    double compilerShareSince(Usage before) {
        return (double) compilerMicrosSince(before) / Math.max(1, cpuMicros - before.cpuMicros);
    }

    long compilerMicrosSince(Usage before) {
        return compilerMicros.entrySet().stream()
                .mapToLong(thread -> thread.getValue() - before.compilerMicros.getOrDefault(thread.getKey(), 0L))
                .sum();
    }

    private static String statOf(Path thread) {
        try {
            return Files.readString(thread.resolve("stat"));
        } catch (IOException ended) {
            return "";
        }
    }

    /** The sum of {@code utime} and {@code stime}. The name before them may hold spaces. */
    private static long micros(String stat) {
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) * MICROS_PER_TICK;
    }
}
