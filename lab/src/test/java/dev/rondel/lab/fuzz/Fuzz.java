package dev.rondel.lab.fuzz;

import com.sun.management.ThreadMXBean;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.shell.RingTargets;
import dev.rondel.server.RosterTarget;
import dev.rondel.storage.StoreTargets;
import dev.rondel.tools.data.ImportTarget;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The targets, the rule that they share, and Jazzer's way in. */
public final class Fuzz {
    /** {@code lab/fuzz} has the same list. */
    static final List<String> NAMES = List.of("pb", "http", "tokens", "messages", "values", "files", "import");

    private static final long BYTES_PER_INPUT_BYTE = 4096;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private static Target fuzzed;

    private Fuzz() {}

    /** @param scratch an empty directory */
    static Target target(String name, Path scratch) throws IOException {
        return switch (name) {
            case "pb" -> new PbTarget();
            case "http" -> new HttpTarget();
            case "tokens" -> TokenTarget.all();
            case "messages" ->
                new Choice(Stream.concat(Stream.of(RingTargets.linkFrames()), FormTarget.all().stream())
                        .toList());
            case "values" -> new ValueTarget();
            case "files" ->
                new Choice(Stream.concat(
                                StoreTargets.all(scratch.resolve("store")).stream(),
                                Stream.of(
                                        RingTargets.journalFile(scratch.resolve("journal")),
                                        new EventsTarget(),
                                        new RosterTarget(scratch),
                                        new BackupTarget(scratch.resolve("backup"))))
                        .toList());
            case "import" -> new ImportTarget();
            default -> throw new IllegalArgumentException("'%s' is not one of %s".formatted(name, NAMES));
        };
    }

    static boolean run(Target target, Bytes input) throws IOException {
        long limit = target.allowanceBytes() + BYTES_PER_INPUT_BYTE * input.length();
        long allocated = 0;
        // A first run may pay for loading classes.
        for (int attempt = 0; attempt < 2; attempt++) {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            boolean accepted = target.accepts(input);
            allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
            if (allocated <= limit) return accepted;
        }
        throw new AssertionError("an input of %d bytes allocated %d".formatted(input.length(), allocated));
    }

    /** Takes the names of targets, with commas between, and a directory to put its seeds in. */
    public static void fuzzerInitialize(String[] arguments) throws IOException {
        Path scratch = Files.createTempDirectory(Path.of(System.getProperty("fuzz.scratch")), "");
        List<Target> targets = new ArrayList<>();
        for (String name : arguments[0].split(",", -1)) targets.add(target(name, scratch));
        fuzzed = new Choice(targets);
        List<Bytes> seeds = fuzzed.seeds();
        for (int i = 0; i < seeds.size(); i++)
            Files.write(Path.of(arguments[1], "seed-" + i), seeds.get(i).toArray());
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        run(fuzzed, Bytes.wrap(input));
    }
}
