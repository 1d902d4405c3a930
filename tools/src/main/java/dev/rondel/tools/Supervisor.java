package dev.rondel.tools;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The processes of a {@code dev} cluster. It never restarts one. */
final class Supervisor {
    private static final long STOP_SECONDS = 30;

    private record Child(DevNode node, Process process) {}

    private final List<Child> children = new ArrayList<>();
    private final BlockingQueue<Child> deaths = new LinkedBlockingQueue<>();
    private volatile boolean stopping;

    synchronized void start(DevNode node) throws IOException {
        String launcher = System.getProperty("rondel.launcher");
        if (launcher == null) throw new CommandFailure(CommandFailure.MISTAKE, "run dev through bin/rondel");
        if (stopping) throw new CommandFailure(CommandFailure.FAILED, "stopped");
        String dir = node.home().path().toAbsolutePath().toString();
        Process process = new ProcessBuilder(launcher, "start", "--dir", dir, "--supervised")
                .redirectErrorStream(true)
                .redirectOutput(consoleOf(node).toFile())
                .start();
        Child child = new Child(node, process);
        children.add(child);
        var unused = process.onExit().thenRun(() -> deaths.add(child));
    }

    /** Fails, with the last words of the node, if one has died. */
    void requireAllAlive() throws IOException {
        Child dead = deaths.peek();
        if (dead == null) return;
        throw new CommandFailure(
                CommandFailure.FAILED,
                "%s stopped with exit code %d before the cluster was ready; its logs are in %s%n%s"
                        .formatted(
                                dead.node.id(),
                                dead.process.exitValue(),
                                dead.node.home().logDirectory(),
                                Files.readString(consoleOf(dead.node)).replace("rondel: ", "")));
    }

    /** Returns when every node has died. */
    void reportDeaths(PrintWriter out) throws InterruptedException {
        for (int alive = children.size(); alive > 0; alive--) {
            Child dead = deaths.take();
            // Ctrl-C reaches the nodes as it reaches us, so their end may be seen first.
            if (stopping || dead.process.exitValue() == 130) continue;
            out.printf(
                    "%s stopped with exit code %d. To start it again: bin/rondel start --dir %s%n",
                    dead.node.id(), dead.process.exitValue(), dead.node.home().path());
        }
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
