package dev.rondel.tools;

import java.io.PrintWriter;
import java.util.List;

/** What {@code dev} suggests to a newcomer, as commands that can be pasted into another terminal. */
final class DevTour {
    private DevTour() {}

    /** @param dev the command line that names this cluster */
    static void print(PrintWriter out, String dev, List<DevNode> nodes) {
        String first = "http://" + nodes.get(0).settings().httpListener();
        String last = "http://" + nodes.get(nodes.size() - 1).settings().httpListener();
        String key = "/types/plain/buckets/demo/keys/greeting";
        out.printf("""

                Open the console at %1$s/console, and try these in another terminal.

                  # Write on one node, and read on another.
                  curl -X PUT -H 'Content-Type: text/plain' -d hello %1$s%3$s
                  curl %2$s%3$s
                """, first, last, key);
        if (nodes.size() > 1) {
            out.printf("""

                      # Stop a node and go on writing. When it returns, it is handed what it missed.
                      %4$s stop 2
                      curl -d 1 -H 'Content-Type: application/json' %1$s/types/counters/buckets/demo/datatypes/visits
                      %4$s restart 2

                      # Write on both sides of a partition. After healing, every node has both writes.
                      %4$s partition 1
                      curl -d '{"add":"left"}' -H 'Content-Type: application/json' %1$s%3$s
                      curl -d '{"add":"right"}' -H 'Content-Type: application/json' %2$s%3$s
                      %4$s heal
                      curl %1$s%3$s
                    """, first, last, "/types/sets/buckets/demo/datatypes/sides", dev);
        }
        out.println();
    }
}
