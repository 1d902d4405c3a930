package dev.rondel.lab.history;

import com.google.protobuf.ByteString;
import dev.rondel.lab.process.NodeProcess;
import dev.rondel.lab.process.Patience;
import dev.rondel.pb.Connection;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbPutReq;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Measures how long a killed node's transactions keep their keys locked. */
final class LockProbe {
    private static final int KEYS = 16;

    private LockProbe() {}

    /** Kills the victim amid writes of some keys, and gives the time until the survivor has written them all. */
    static Duration kill(NodeProcess victim, NodeProcess survivor) throws IOException {
        AtomicInteger written = new AtomicInteger();
        for (int key = 0; key < KEYS; key++) {
            RpbPutReq put = put(key);
            Connection connection = victim.connect();
            new Thread(() -> writeUntilFailure(connection, put, written)).start();
        }
        Patience.await("writes through " + victim.directory()).until(() -> written.get() > 10 * KEYS);
        try (Connection connection = survivor.connect()) {
            long killed = System.nanoTime();
            victim.process().destroyForcibly();
            for (int key = 0; key < KEYS; key++) connection.put(put(key));
            return Duration.ofNanos(System.nanoTime() - killed);
        } finally {
            victim.kill();
        }
    }

    private static void writeUntilFailure(Connection connection, RpbPutReq put, AtomicInteger written) {
        try (connection) {
            while (true) {
                connection.put(put);
                written.incrementAndGet();
            }
        } catch (IOException killed) {
            return;
        }
    }

    private static RpbPutReq put(int key) {
        return RpbPutReq.newBuilder()
                .setType(PbDatabase.TYPE)
                .setBucket(ByteString.copyFromUtf8("probes"))
                .setKey(ByteString.copyFromUtf8("k" + key))
                .setContent(RpbContent.newBuilder().setValue(ByteString.copyFromUtf8("v")))
                .build();
    }
}
