package dev.rondel.lab.process;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Internet addresses that a command and its descendants name in system calls, as strace records them. Unlike a
 * look at open sockets, it sees a refused connection and a query to a name server.
 */
record NetworkTrace(Path file) {
    private static final Pattern DESTINATION =
            Pattern.compile("sin6?_port=htons\\((?<port>\\d+)\\)[^\"]*\"(?<host>[^\"]*)\"");
    private static final Pattern LISTENER =
            Pattern.compile("listen\\(\\d+<TCP(?:v6)?:\\[\\[?(?<host>[^\\]>]*)]?:(?<port>\\d+)]>");

    /** Goes before the command. */
    List<String> wrapper() {
        return List.of(
                Programs.require("The test of where nodes connect needs strace on PATH.", "strace")
                        .toString(),
                "--follow-forks",
                "--seccomp-bpf",
                // strace stops a thread at every call until its first traced one. Each begins with set_robust_list.
                "--trace=connect,sendto,sendmsg,sendmmsg,listen,set_robust_list",
                "--signal=none",
                "--decode-fds=socket",
                "--string-limit=8",
                "--output=" + file);
    }

    /** Where anything was to connect or be sent, whether or not that worked. */
    Set<InetSocketAddress> destinations() throws IOException {
        return addresses(DESTINATION);
    }

    Set<InetSocketAddress> listeners() throws IOException {
        return addresses(LISTENER);
    }

    private Set<InetSocketAddress> addresses(Pattern pattern) throws IOException {
        Set<InetSocketAddress> addresses = new HashSet<>();
        Matcher found = pattern.matcher(Files.readString(file));
        while (found.find()) {
            addresses.add(new InetSocketAddress(found.group("host"), Integer.parseInt(found.group("port"))));
        }
        return addresses;
    }
}
