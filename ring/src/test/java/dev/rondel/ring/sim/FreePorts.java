package dev.rondel.ring.sim;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Finds loopback ports below those given to outgoing connections, which could take a port while its node is down. */
public final class FreePorts {
    private static final int FIRST = 20_000;
    private static final int LAST = 32_000;

    /** Only moves on, so that the ports of a node that is down are not handed out again soon. */
    private static int next = FIRST + new SplittableRandom().nextInt(LAST - FIRST);

    private FreePorts() {}

    /** The first of {@code count} consecutive free ports. */
    public static synchronized int block(int count) {
        for (int attempt = 0; attempt < 100; attempt++) {
            int base = next + count > LAST ? FIRST : next;
            next = base + count;
            if (IntStream.range(base, next).allMatch(FreePorts::isFree)) return base;
        }
        throw new IllegalStateException("found no %d free ports in a row from %d to %d".formatted(count, FIRST, LAST));
    }

    private static boolean isFree(int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return probe.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
