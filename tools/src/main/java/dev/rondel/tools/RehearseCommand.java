package dev.rondel.tools;

import dev.rondel.config.NodeSettings;
import dev.rondel.server.Node;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/**
 * Starts and stops a throwaway node. The build runs it to archive the classes that a start loads, which takes a third
 * off the time of every later start.
 */
@Command(name = "rehearse", hidden = true)
final class RehearseCommand implements Callable<Integer> {
    @Override
    public Integer call() throws IOException {
        NodeSettings settings = onFreePorts();
        Path dir = Files.createTempDirectory("rondel-rehearsal");
        try {
            Logging.start(dir, false);
            Node node = Node.start(settings, dir);
            try (node) {
                for (String command : List.of("bucket-type create t {\"props\":{}}", "member-status", "ring-status")) {
                    AdminClient.ask(settings.pbListener(), Duration.ofSeconds(30), List.of(command.split(" ")));
                }
            }
        } finally {
            try (Stream<Path> files = Files.walk(dir)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) Files.delete(file);
            }
        }
        return 0;
    }

    private static NodeSettings onFreePorts() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket link = new ServerSocket(0, 1, loopback);
                ServerSocket pb = new ServerSocket(0, 1, loopback)) {
            return NodeSettings.of(
                    "nodename=rehearsal@127.0.0.1:" + link.getLocalPort(),
                    "listener.protobuf.internal=127.0.0.1:" + pb.getLocalPort(),
                    "listener.http.internal=127.0.0.1:0");
        }
    }
}
