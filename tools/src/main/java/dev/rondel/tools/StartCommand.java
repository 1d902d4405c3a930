package dev.rondel.tools;

import dev.rondel.config.NodeSettings;
import dev.rondel.ring.NodeId;
import dev.rondel.server.Node;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs one node until a signal stops it or it has left its cluster. */
@Command(name = "start", description = "Run one node in the foreground.")
final class StartCommand implements Callable<Integer> {
    @Option(names = "--dir", paramLabel = "D", description = "Holds rondel.conf, data/ and log/ (./${DEFAULT-VALUE}).")
    Path dir = Path.of("node");

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Override a setting for this run.")
    List<String> assignments = new ArrayList<>();

    @Option(names = "--insecure", description = "Serve without TLS or logins even beyond loopback.")
    boolean insecure;

    /** Given by {@code dev}, which holds standard input open: the node then cannot outlive it, however it dies. */
    @Option(names = "--supervised", hidden = true)
    boolean supervised;

    @Override
    public Integer call() throws IOException, InterruptedException {
        NodeDirectory home = new NodeDirectory(dir);
        NodeSettings settings = NodeSettings.load(dir, assignments);
        new Ports().claim(settings, "Stop what uses it, or change that setting.");
        home.create();
        Logging.start(home.logDirectory(), !supervised);
        Thread.setDefaultUncaughtExceptionHandler(StartCommand::uncaught);

        // Not a field, as every command loads this class, and only a node should pay for logging.
        Logger log = LoggerFactory.getLogger(Node.class);
        NodeId self = settings.nodeName(NodeId::parse);
        long pid = ProcessHandle.current().pid();
        log.info(
                "Starting {} in {}: {}, Java {}, process {}",
                self,
                dir.toAbsolutePath().normalize(),
                new Rondel.Version().getVersion()[0],
                Runtime.version(),
                pid);
        Node node = Node.start(settings, dir, insecure);
        log.info("Serving PB on {} and HTTP on {}", settings.pbListener(), settings.httpListener());
        // Only now, with the directory locked, is it certain that the file names no running node.
        Files.writeString(home.pidFile(), pid + "\n");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(node, home, log), "shutdown"));
        System.out.printf(
                "ready: %s serves PB on %s and HTTP on %s%n", self, settings.pbListener(), settings.httpListener());

        var _ = node.departure().whenComplete((_, failure) -> System.exit(failure == null ? 0 : CommandFailure.FAILED));
        if (supervised) System.in.transferTo(OutputStream.nullOutputStream());
        else Thread.currentThread().join();
        return 0;
    }

    /** The JVM's own flag for this misses direct memory and threads. */
    private static void uncaught(Thread thread, Throwable failure) {
        try {
            LoggerFactory.getLogger(StartCommand.class).error("Thread {} died", thread.getName(), failure);
        } finally {
            if (failure instanceof OutOfMemoryError) Runtime.getRuntime().halt(CommandFailure.FAILED);
        }
    }

    private static void stop(Node node, NodeDirectory home, Logger log) {
        log.info("Stopping");
        home.pidFile().toFile().delete();
        node.close();
        log.info("Stopped");
    }
}
