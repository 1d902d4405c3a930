package dev.rondel.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rondel.config.NodeSettings;
import dev.rondel.server.Node;
import dev.rondel.server.security.Certificates;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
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
 * Starts a throwaway node and runs the commands on it. The build does this to archive the classes that they load, which
 * shortens every later start. The node is secured, so that the classes of TLS are among them.
 */
@Command(name = "rehearse", hidden = true)
final class RehearseCommand implements Callable<Integer> {
    private static final String COMMANDS = """
            admin wait-for-service
            admin bucket-type create t {"props":{}}
            admin member-status
            admin ring-status
            put b k v --index age_int=1 --meta a=b
            get b k
            get b k --json
            index b age_int 0 9
            export b
            import b -
            delete b k
            counter counters/b k --add 1
            counter counters/b k
            set sets/b k --add a --remove b
            set sets/b k
            map maps/b k --assign a=b --increment c=1 --add d=e --enable f
            map maps/b k
            txn --get txn/b k --put txn/b k v
            scan txn/b
            """;

    @Override
    public Integer call() throws IOException {
        NodeSettings settings = onFreePorts();
        Path dir = Files.createTempDirectory("rondel-rehearsal");
        try {
            Logging.start(dir, false);
            Certificates certificates = new Certificates(dir, Duration.ofDays(1));
            certificates.createAuthority();
            certificates.createNode("node", List.of("127.0.0.1"));
            certificates.createClient("root");
            List<String> options = List.of("--node=" + settings.pbListener(), "--user=root", "--certs=" + dir);
            Node node = Node.start(settings, dir);
            try (node) {
                for (String command : COMMANDS.lines().toList()) run(command, options);
            }
        } finally {
            try (Stream<Path> files = Files.walk(dir)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) Files.delete(file);
            }
        }
        return 0;
    }

    private static void run(String command, List<String> options) {
        byte[] input = "{\"key\":\"k\",\"value\":\"v\"}".getBytes(UTF_8);
        Streams streams = new Streams(new ByteArrayInputStream(input), OutputStream.nullOutputStream(), true);
        String[] words =
                Stream.concat(Stream.of(command.split(" ")), options.stream()).toArray(String[]::new);
        if (Rondel.commandLineFor(streams, words).execute(words) != 0)
            throw CommandFailure.failed("the rehearsal failed at: " + command);
    }

    private static NodeSettings onFreePorts() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket link = new ServerSocket(0, 1, loopback);
                ServerSocket pb = new ServerSocket(0, 1, loopback)) {
            return NodeSettings.of(
                    "nodename=rehearsal@127.0.0.1:" + link.getLocalPort(),
                    "listener.protobuf.internal=127.0.0.1:" + pb.getLocalPort(),
                    "listener.http.internal=127.0.0.1:0",
                    "ssl.certfile=node.crt",
                    "ssl.keyfile=node.key",
                    "ssl.cacertfile=ca.crt",
                    "bucket_types.counters.datatype=counter",
                    "bucket_types.sets.datatype=set",
                    "bucket_types.maps.datatype=map",
                    "bucket_types.txn.transactional=true");
        }
    }
}
