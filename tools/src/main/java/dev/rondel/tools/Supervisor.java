package dev.rondel.tools;

import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The processes of a {@code dev} cluster. It restarts one only when asked. */
final class Supervisor {
    private static final long STOP_SECONDS = 30;
    private static final long POLL_MILLIS = 200;

    private record Child(DevNode node, Process process) {}

    private final List<Child> children = new ArrayList<>();
    private final BlockingQueue<Child> deaths = new LinkedBlockingQueue<>();
    private volatile boolean stopping;

    synchronized void start(DevNode node) throws IOException {
        String launcher = System.getProperty("rondel.launcher");
        if (launcher == null) throw CommandFailure.mistake("run dev through bin/rondel");
        if (stopping) throw CommandFailure.failed("stopped");
        String dir = node.home().path().toAbsolutePath().toString();
        Process process = new ProcessBuilder(launcher, "start", "--dir", dir, "--supervised")
                .redirectErrorStream(true)
                .redirectOutput(consoleOf(node).toFile())
                .start();
        Child child = new Child(node, process);
        children.add(child);
        var _ = process.onExit().thenRun(() -> deaths.add(child));
    }

    /** Fails, with the last words of the node, if one has died. */
    void requireAllAlive() throws IOException {
        Child dead = deaths.peek();
        if (dead == null) return;
        throw CommandFailure.failed("%s stopped with exit code %d before the cluster was ready; its logs are in %s%n%s"
                .formatted(
                        dead.node.id(),
                        dead.process.exitValue(),
                        dead.node.home().logDirectory(),
                        Files.readString(consoleOf(dead.node)).replace("rondel: ", "")));
    }

    /** Reports deaths and starts the nodes that are asked for. Returns when every node has died. */
    void watch(PrintWriter out, String dev) throws IOException, InterruptedException {
        List<DevNode> nodes = children.stream().map(Child::node).toList();
        List<DevNode> down = new ArrayList<>();
        while (down.size() < nodes.size()) {
            Child dead = deaths.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
            if (dead != null) down.add(dead.node);
            // Ctrl-C reaches the nodes as it reaches us, so their end may be seen first.
            if (dead != null && !stopping && dead.process.exitValue() != 130 && !isAskedFor(dead.node)) {
                out.printf(
                        "%s stopped with exit code %d. To start it again: %s restart %d%n",
                        dead.node.id(), dead.process.exitValue(), dev, nodes.indexOf(dead.node) + 1);
            }
            for (DevNode node : List.copyOf(down)) {
                if (!isAskedFor(node)) continue;
                start(node);
                down.remove(node);
                Files.delete(node.home().restartRequest());
                out.printf("%s is starting again.%n", node.id());
            }
        }
    }

    private static boolean isAskedFor(DevNode node) {
        return Files.exists(node.home().restartRequest());
    }

    /** Shows {@link #isRunningIn} that the cluster has a supervisor, until this is closed or the process ends. */
    static Closeable announce(Path dir) throws IOException {
        FileChannel file = lockFile(dir);
        file.lock();
        return file;
    }

    static boolean isRunningIn(Path dir) throws IOException {
        try (FileChannel file = lockFile(dir)) {
            return file.tryLock() == null;
        }
    }

    private static FileChannel lockFile(Path dir) throws IOException {
        return FileChannel.open(dir.resolve("dev.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    }

    boolean isStopping() {
        return stopping;
    }

    /** Asks every node to stop, kills any that has not in time, and returns when none is left. */
    synchronized void stopAll() {
        stopping = true;
        children.forEach(child -> child.process.destroy());
        CompletableFuture.delayedExecutor(STOP_SECONDS, TimeUnit.SECONDS)
                .execute(() -> children.forEach(child -> child.process.destroyForcibly()));
        children.forEach(child -> child.process.onExit().join());
    }

    private static Path consoleOf(DevNode node) {
        return node.home().logDirectory().resolve("console.log");
    }
}
