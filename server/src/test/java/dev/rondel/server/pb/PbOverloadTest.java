package dev.rondel.server.pb;

import static dev.rondel.server.pb.PbClient.errorOf;
import static dev.rondel.server.pb.PbClient.parse;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rondel.pb.ErrorReplyException;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.server.service.Limits;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Each way of shedding load, on a node whose limits are small enough to reach at once. */
class PbOverloadTest extends PbFixture {
    private static final int MIB = 1 << 20;

    private void put(String key, int bytes) throws IOException {
        client.put("bucket:'b' key:'%s' content{value:'%s'}".formatted(key, "x".repeat(bytes)));
    }

    /** Fills the pool of large requests with a put that stays unanswered until the database is released. */
    private void holdALargePut(PbClient holder) throws IOException {
        node.run(() -> node.database().holdPrefix = "held");
        holder.send(11, parse(RpbPutReq.class, "bucket:'b' key:'held' content{value:'" + "x".repeat(MIB) + "'}"));
        node.until(() -> node.database().heldCalls() == 1);
    }

    @Test
    void aConnectionPastTheLimitIsToldSoUntilAnotherCloses() throws IOException {
        restartWith(new Limits(MIB, MIB, 100, MIB, 2));
        try (PbClient second = new PbClient(node)) {
            second.ping();
            try (PbClient third = new PbClient(node);
                    Socket fourth = node.httpSocket()) {
                assertThat(errorOf(() -> third.receive(2))).isEqualTo("overload");
                assertThat(new String(fourth.getInputStream().readAllBytes(), UTF_8))
                        .startsWith("HTTP/1.1 503")
                        .contains("at most 2 connections");
            }
        }
        node.untilStat("pbc_active", connections -> connections == 1);
        try (PbClient next = new PbClient(node)) {
            next.ping();
        }
    }

    @Test
    void aRequestThatDoesNotFitIsSkippedAndItsConnectionGoesOn() throws IOException {
        restartWith(new Limits(8 * MIB, MIB, 100, MIB, 100));
        try (PbClient holder = new PbClient(node);
                Socket http = node.httpSocket()) {
            holdALargePut(holder);
            assertThat(errorOf(() -> put("k", MIB))).isEqualTo("overload");
            String put = "PUT /buckets/b/keys/k HTTP/1.1\r\nContent-Type: a/b\r\nContent-Length: %d\r\n\r\n%s"
                    .formatted(MIB, "x".repeat(MIB));
            http.getOutputStream().write((put + "GET /ping HTTP/1.1\r\nConnection: close\r\n\r\n").getBytes(UTF_8));
            assertThat(new String(http.getInputStream().readAllBytes(), UTF_8))
                    .containsSubsequence("overload", "HTTP/1.1 200");
            assertThat(client.get("bucket:'b' key:'k'").getContentCount()).isZero();
            node.run(node.database()::release);
            holder.receive(12);
        }
        put("k", MIB);
    }

    @Test
    void aLargeValueIsNotLoadedUnlessThereIsRoomForIt() throws IOException {
        restartWith(new Limits(8 * MIB, MIB, 100, MIB, 100));
        put("k", MIB);
        try (PbClient holder = new PbClient(node)) {
            holdALargePut(holder);
            assertThat(errorOf(() -> client.get("bucket:'b' key:'k'"))).isEqualTo("overload");
            assertThat(node.stat("node_get_fsm_objsize_100")).isZero();
            node.run(node.database()::release);
            holder.receive(12);
        }
        assertThat(client.get("bucket:'b' key:'k'").getContent(0).getValue().size())
                .isEqualTo(MIB);
    }

    @Test
    void aStalledClientIsClosedOnceAnotherNeedsItsMemory() throws IOException {
        restartWith(new Limits(8 * MIB, MIB, 100, MIB, 100));
        try (PbClient staller = new PbClient(node)) {
            staller.socket
                    .getOutputStream()
                    .write(ByteBuffer.allocate(MIB)
                            .putInt(2 * MIB)
                            .put((byte) 11)
                            .array());
            node.untilStat("request_bytes_active", bytes -> bytes >= MIB);
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptionsInstanceOf(ErrorReplyException.class)
                    .until(() -> {
                        put("k", MIB / 4);
                        return true;
                    });
            assertThat(node.stat("stalled_connections_closed_total")).isOne();
        }
    }
}
