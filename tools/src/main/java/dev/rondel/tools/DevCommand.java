package dev.rondel.tools;

import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** Runs a cluster of real processes on loopback until a signal stops it or all have died. */
@Command(name = "dev", description = "Run a local cluster in the foreground. Run again, it resumes.")
final class DevCommand implements Callable<Integer> {
    private static final Path USUAL_DIR = Path.of("dev");

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Option(names = "--nodes", paramLabel = "N", description = "How many nodes (3, or as many as D holds).")
    @Nullable
    Integer count;

    @Option(
            names = "--dir",
            scope = ScopeType.INHERIT,
            paramLabel = "D",
            description = "Holds node1/, node2/ and so on (./${DEFAULT-VALUE}).")
    Path dir = USUAL_DIR;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Save a setting in each node's rondel.conf.")
    List<String> assignments = new ArrayList<>();

    @Option(
            names = "--base-port",
            paramLabel = "P",
            description = "Node 1's PB port (8087). HTTP is P+11, its link P+12; each next node adds 100.")
    @Nullable
    Integer basePort;

    @Override
    public Integer call() throws IOException, InterruptedException {
        PrintWriter out = spec.commandLine().getOut();
        List<DevNode> nodes = DevLayout.prepare(dir, count, basePort, assignments);
        Supervisor supervisor = new Supervisor();
        Runtime.getRuntime().addShutdownHook(new Thread(supervisor::stopAll, "shutdown"));
        try {
            for (DevNode node : nodes) {
                supervisor.start(node);
                out.printf(
                        "%s  PB %s  HTTP %s  %s%n",
                        node.id(),
                        node.settings().pbListener(),
                        node.url(),
                        node.home().path());
            }
            new DevFormation(nodes, supervisor).form();
            try (Closeable _ = Supervisor.announce(dir)) {
                DevTour.print(out, commandLine(), nodes);
                out.printf(
                        "ready: %d %s; bucket types %s. Ctrl-C stops it.%n",
                        nodes.size(),
                        nodes.size() == 1 ? "node" : "nodes",
                        String.join(", ", DevFormation.TYPES.keySet()));
                supervisor.watch(out, commandLine());
            }
            throw CommandFailure.failed("every node has stopped");
        } catch (CommandFailure failure) {
            // Nodes that we are stopping have not failed.
            if (supervisor.isStopping()) return 0;
            throw failure;
        }
    }

    @Command(description = "Stop a node of the running cluster.")
    void stop(@Parameters(paramLabel = "K", description = "The node's number.") int node)
            throws IOException, InterruptedException {
        controls().stop(node);
    }

    @Command(description = "Start a node again, stopping it first if it runs.")
    void restart(@Parameters(paramLabel = "K", description = "The node's number.") int node)
            throws IOException, InterruptedException {
        controls().restart(node);
    }

    @Command(description = "Cut the links between sides, as in: dev partition 1 2,3")
    void partition(
            @Parameters(paramLabel = "SIDE", arity = "1..*", description = "Node numbers. Any left out make a side.")
                    List<String> sides)
            throws IOException, InterruptedException {
        controls().partition(sides);
    }

    @Command(description = "End the partition.")
    void heal() throws IOException, InterruptedException {
        controls().heal();
    }

    private DevControls controls() {
        return new DevControls(dir, spec.commandLine().getOut());
    }

    /** How to name this cluster in another terminal. */
    private String commandLine() {
        if (dir.equals(USUAL_DIR)) return "bin/rondel dev";
        return "bin/rondel dev --dir " + DevTour.quoted(dir);
    }
}
