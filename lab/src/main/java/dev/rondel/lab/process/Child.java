package dev.rondel.lab.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A process whose output goes to a file. It is killed, with its descendants, when closed or when this JVM exits. */
public final class Child implements AutoCloseable {
    private static final Set<Child> OPEN = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(Child::close)));
    }

    private final Process process;
    private final Path log;

    private Child(Process process, Path log) {
        this.process = process;
        this.log = log;
    }

    /** Starts the command, with its output in a new file in {@code logDirectory}. */
    public static Child start(ProcessBuilder command, Path logDirectory) throws IOException {
        Path log = Files.createTempFile(Files.createDirectories(logDirectory), "output-", ".log");
        Child child = new Child(
                command.redirectErrorStream(true).redirectOutput(log.toFile()).start(), log);
        OPEN.add(child);
        return child;
    }

    /** Runs a command to its end and returns its output. Throws, with the output, unless it exits with 0. */
    public static String run(ProcessBuilder command, Path logDirectory) throws IOException {
        try (Child child = start(command, logDirectory)) {
            return child.finish();
        }
    }

    /** Sends a signal, named as {@code kill} names it. */
    public static void signal(String name, List<ProcessHandle> processes) throws IOException {
        String ids = processes.stream().map(process -> " " + process.pid()).collect(Collectors.joining());
        // The shell's own kill, as minimal systems have no kill program.
        Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + ids).start();
        if (kill.onExit().join().exitValue() != 0) throw new IOException("cannot send " + name + " to" + ids);
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    public String output() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }

    /** Waits until {@code count} lines of output start with {@code prefix}. Throws if the process ends first. */
    public void awaitLines(String prefix, long count) {
        Patience.await("'%s' in %s".formatted(prefix, log)).until(() -> {
            if (!process.isAlive()) throw failure();
            return lines(prefix) >= count;
        });
    }

    public long lines(String prefix) throws IOException {
        return output().lines().filter(line -> line.startsWith(prefix)).count();
    }

    /** Closes the process's input, waits for its end and returns its output. Throws unless it exits with 0. */
    public String finish() throws IOException {
        process.getOutputStream().close();
        Patience.await("the end of the process that writes " + log).until(() -> !process.isAlive());
        if (process.exitValue() != 0) throw failure();
        return output();
    }

    @Override
    public void close() {
        List<ProcessHandle> family =
                Stream.concat(Stream.of(handle()), process.descendants()).toList();
        family.forEach(ProcessHandle::destroyForcibly);
        family.forEach(Child::awaitEnd);
        OPEN.remove(this);
    }

    static void awaitEnd(ProcessHandle process) {
        Patience.await("the end of process " + process.pid()).until(() -> !process.isAlive());
    }

    private IllegalStateException failure() throws IOException {
        return new IllegalStateException("exit code %d; %s holds:%n%s".formatted(process.exitValue(), log, output()));
    }
}
