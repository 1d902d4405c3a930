package dev.rondel.tools;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;

/** What {@code dev} suggests to a newcomer, as commands that can be pasted into another terminal. */
final class DevTour {
    private DevTour() {}

    /** @param dev the command line that names this cluster */
    static void print(PrintWriter out, String dev, List<DevNode> nodes) {
        String first = nodeOption(nodes.getFirst());
        String last = nodeOption(nodes.getLast());
        out.printf(
                "%nOpen the console at %s/console, and try these in another terminal.%n%n",
                nodes.getFirst().url());
        Path authority = nodes.getFirst().authority();
        if (authority != null)
            out.printf(
                    "  export RONDEL_USER=root RONDEL_CERTS=%s%n%n",
                    quoted(authority.toAbsolutePath().resolveSibling(".").normalize()));
        out.printf("""
                  # Write on one node, and read on another.
                  bin/rondel put plain/demo greeting hello%1$s
                  bin/rondel get plain/demo greeting%2$s
                """, first, last);
        if (nodes.size() > 1) {
            out.printf("""

                      # Stop a node and go on writing. When it returns, it is handed what it missed.
                      %3$s stop 2
                      bin/rondel counter counters/demo visits --add 1%1$s
                      %3$s restart 2
                      bin/rondel counter counters/demo visits%4$s

                      # Write on both sides of a partition. After healing, every node has both writes.
                      %3$s partition 1
                      bin/rondel set sets/demo sides --add left%1$s
                      bin/rondel set sets/demo sides --add right%2$s
                      %3$s heal
                      bin/rondel set sets/demo sides%1$s
                    """, first, last, dev, nodeOption(nodes.get(1)));
        }
        out.println();
    }

    /** As one word for a shell. */
    static String quoted(Path path) {
        return "'" + path.toString().replace("'", "'\\''") + "'";
    }

    private static String nodeOption(DevNode node) {
        String address = node.settings().pbListener().toString();
        return address.equals(NodeOptions.USUAL_NODE) ? "" : " --node " + address;
    }
}
