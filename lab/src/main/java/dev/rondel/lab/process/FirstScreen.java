package dev.rondel.lab.process;

import dev.rondel.ring.sim.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Follows "Try it" in the README of a checkout or an unpacked tarball, on free ports in place of the usual ones. */
public final class FirstScreen implements AutoCloseable {
    private static final int USUAL_BASE_PORT = 8087;
    private static final Pattern ADDRESS = Pattern.compile("localhost:(\\d+)");
    private static final Duration BUILD_LIMIT = Duration.ofMinutes(10);

    private final Path root;
    private final Path logs;
    private final int basePort = FreePorts.block(300);
    private final List<String> commands;
    private final Child dev;

    /** Runs the first block, which starts the cluster, as the arguments of {@code wrapper} if that is not empty. */
    FirstScreen(Path root, Path logs, List<String> wrapper) throws IOException {
        this.root = root;
        this.logs = logs;
        String readme = Files.readString(root.resolve("README.md"));
        List<String> blocks = new Markdown(readme.substring(readme.indexOf("## Try it"))).blocks("sh");
        commands = blocks.get(1).lines().toList();
        ProcessBuilder first = shell("exec " + blocks.get(0) + " --base-port " + basePort);
        first.command().addAll(0, wrapper);
        dev = Child.start(first, logs);
    }

    /** Takes a root, a directory for logs and a command, which is run last with a node's PB address added. */
    public static void main(String[] args) throws IOException {
        try (FirstScreen screen = new FirstScreen(Path.of(args[0]), Path.of(args[1]), List.of())) {
            System.out.print(screen.tryCommands());
            ProcessBuilder last = new ProcessBuilder(Arrays.copyOfRange(args, 2, args.length));
            last.command().add(screen.node());
            System.out.print(Child.run(last, screen.logs));
        }
    }

    Child dev() {
        return dev;
    }

    /** Runs the second block once the cluster is ready, and returns what it printed. Throws if a command fails. */
    String tryCommands() throws IOException {
        Patience.await("the cluster")
                .atMost(BUILD_LIMIT)
                .until(() -> dev.lines("ready") > 0 || !dev.handle().isAlive());
        dev.awaitLines("ready", 1);
        StringBuilder output = new StringBuilder();
        for (String command : commands) {
            Child.run(shell(adapted(command)), logs)
                    .lines()
                    .forEach(line -> output.append(line).append('\n'));
        }
        return output.toString();
    }

    private String adapted(String command) {
        Matcher addresses = ADDRESS.matcher(command);
        return addresses
                .replaceAll(usual -> "localhost:" + (Integer.parseInt(usual.group(1)) - USUAL_BASE_PORT + basePort))
                .replaceFirst("^curl", "curl --silent --show-error --fail --noproxy localhost")
                .replaceFirst("^bin/rondel (?!.*--node)[^|#]*", "$0 --node " + node() + " ");
    }

    private String node() {
        return "127.0.0.1:" + basePort;
    }

    private ProcessBuilder shell(String command) {
        ProcessBuilder shell = new ProcessBuilder("bash", "-c", command).directory(root.toFile());
        shell.environment().keySet().removeIf(name -> name.startsWith("RONDEL_"));
        return shell;
    }

    @Override
    public void close() {
        dev.close();
    }
}
