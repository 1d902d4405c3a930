package dev.rondel.server.pb;

import static dev.rondel.server.pb.PbClient.errorOf;
import static dev.rondel.server.pb.PbClient.parse;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.rondel.pb.DtFetchReq;
import dev.rondel.pb.DtFetchResp;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtQueryReq;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.ErrorReplyException;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbCounterUpdateReq;
import dev.rondel.pb.RpbCounterUpdateResp;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbGetResp;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.pb.RpbPutResp;
import dev.rondel.pb.RpbSetBucketReq;
import dev.rondel.pb.SetOp;
import dev.rondel.server.service.Limits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class PbConnectionTest extends PbFixture {
    private static final int MIB = 1 << 20;

    private static RpbPutReq put(String key, byte[] value) {
        return RpbPutReq.newBuilder()
                .setBucket(ByteString.copyFromUtf8("b"))
                .setKey(ByteString.copyFromUtf8(key))
                .setContent(RpbContent.newBuilder().setValue(ByteString.copyFrom(value)))
                .build();
    }

    private static RpbGetReq get(String key) throws IOException {
        return parse(RpbGetReq.class, "bucket:'b' key:'" + key + "'");
    }

    private ByteString receiveValue() throws IOException {
        return client.receive(10).parse(RpbGetResp.parser()).getContent(0).getValue();
    }

    @Test
    void runsPipelinedRequestsSideBySideAndAnswersInOrder() throws IOException {
        node.run(() -> node.database().holdPrefix = "k");
        for (String key : List.of("k1", "k2", "k3")) client.send(11, put(key, key.getBytes(UTF_8)));
        client.send(9, get("k2"));
        client.send(9, get("k1"));
        node.until(() -> node.database().heldCalls() >= 3);
        assertThat(node.onLoop(node.database()::heldCalls))
                .as("the gets wait for the puts of their keys")
                .isEqualTo(3);

        node.run(node.database()::release);
        for (int i = 0; i < 3; i++) client.receive(12);
        assertThat(receiveValue().toStringUtf8()).isEqualTo("k2");
        assertThat(receiveValue().toStringUtf8()).isEqualTo("k1");
    }

    @Test
    void runsAdditionsToOneKeySideBySideButNotARemoval() throws IOException {
        node.run(() -> node.database().holdPrefix = "k");
        for (String change : List.of("adds:'a'", "adds:'b'", "removes:'a'", "adds:'a'", "removes:'b'"))
            client.send(82, parse(DtUpdateReq.class, "type:'sets' bucket:'b' key:'k' op{set_op{" + change + "}}"));
        client.send(80, parse(DtFetchReq.class, "type:'sets' bucket:'b' key:'k'"));
        node.until(() -> node.database().heldCalls() >= 2);
        assertThat(node.onLoop(node.database()::heldCalls)).isEqualTo(2);

        node.run(node.database()::release);
        for (int i = 0; i < 5; i++) client.receive(83);
        assertThat(client.receive(81).parse(DtFetchResp.parser()).getValue().getSetValueList())
                .containsExactly(ByteString.copyFromUtf8("a"));
    }

    @Test
    void waitsForAnEarlierChangeOfProperties() throws IOException {
        client.send(21, parse(RpbSetBucketReq.class, "bucket:'b' props{allow_mult:true}"));
        client.send(50, parse(RpbCounterUpdateReq.class, "bucket:'b' key:'k' amount:2 returnvalue:true"));
        client.receive(22);
        assertThat(client.receive(51).parse(RpbCounterUpdateResp.parser()).getValue())
                .isEqualTo(2);
    }

    @Test
    void answersALongPipelineAfterTheClientHasFinishedSending() throws IOException {
        for (int i = 0; i < 1000; i++) {
            client.send(11, put("k" + i % 7, new byte[] {(byte) i}));
            client.send(9, get("k" + i % 7));
        }
        client.socket.shutdownOutput();
        for (int i = 0; i < 1000; i++) {
            client.receive(12);
            assertThat(receiveValue().byteAt(0)).isEqualTo((byte) i);
        }
        assertThat(client.in.read()).isEqualTo(-1);
    }

    @Test
    void shedsRequestsPastTheLimitButAnswersPings() throws IOException {
        restartWith(new Limits(MIB, MIB, 2, MIB, 100));
        node.run(() -> node.database().holdPrefix = "k");
        client.send(9, get("k1"));
        client.send(9, get("k2"));
        node.until(() -> node.database().heldCalls() == 2);
        try (PbClient other = new PbClient(node)) {
            assertThat(errorOf(() -> other.get("bucket:'b' key:'x'"))).isEqualTo("overload");
            other.ping();
            node.run(node.database()::release);
            client.receive(10);
            client.receive(10);
            other.get("bucket:'b' key:'x'");
        }
        assertThat(node.stat("requests_shed_total")).isOne();
    }

    @Test
    void largeRequestsPastTheBudgetAreShedAndSmallOnesAreNot() throws IOException {
        restartWith(new Limits(8 * MIB, MIB, 100, MIB, 100));
        node.run(() -> node.database().holdPrefix = "held");
        client.send(11, put("held", new byte[2 * MIB]));
        node.until(() -> node.database().heldCalls() == 1);
        try (PbClient large = new PbClient(node);
                PbClient small = new PbClient(node)) {
            assertThat(errorOf(() -> large.call(11, put("k", new byte[4 * MIB]), RpbPutResp.parser())))
                    .isEqualTo("overload");
            small.call(11, put("k", new byte[1000]), RpbPutResp.parser());
        }
        node.run(node.database()::release);
        client.receive(12);
    }

    @Test
    void stopsServingAClientThatDoesNotRead() throws IOException {
        client.call(11, put("k", new byte[MIB]), RpbPutResp.parser());
        int requests = 100;
        for (int i = 0; i < requests; i++) client.send(9, get("k"));
        node.untilStat("node_gets_total", gets -> gets > 0);
        try (PbClient other = new PbClient(node)) {
            for (int i = 0; i < 3 * requests; i++) other.ping();
        }
        assertThat(node.stat("node_gets_total")).isLessThan(requests / 2);
        for (int i = 0; i < requests; i++) assertThat(receiveValue().size()).isEqualTo(MIB);
    }

    @Test
    void takesAndGivesTheLargestObject() throws IOException {
        byte[] value = new byte[50 * MIB];
        new SplittableRandom(1).nextBytes(value);
        client.call(11, put("k", value), RpbPutResp.parser());
        client.send(9, get("k"));
        assertThat(Arrays.mismatch(receiveValue().toByteArray(), value)).isEqualTo(-1);
    }

    @Test
    void refusesLargerObjectsInAWayThatTheClientCanRead() throws IOException {
        restartWith(new Limits(MIB, MIB, 100, 100 * MIB, 100));
        assertThat(errorOf(() -> client.call(11, put("k", new byte[MIB + 1]), RpbPutResp.parser())))
                .isEqualTo("{too_large,1048577}");
        RpbPutReq huge = put("k", new byte[20 * MIB]);
        client.send(11, huge);
        assertThat(node.stat("request_bytes_active")).isZero();
        assertThat(errorOf(() -> client.receive(12))).isEqualTo("{too_large," + (huge.getSerializedSize() + 1) + "}");
        assertThat(client.in.read()).isEqualTo(-1);
    }

    @Test
    void refusesAMessageThatWouldSwellWhenDecoded() throws IOException {
        SetOp members = SetOp.newBuilder()
                .addAllAdds(Collections.nCopies(Limits.MAX_PARTS, ByteString.EMPTY))
                .build();
        client.send(
                82,
                parse(DtUpdateReq.class, "type:'sets' bucket:'b' op{}").toBuilder()
                        .setOp(DtOp.newBuilder().setSetOp(members))
                        .build());
        assertThat(errorOf(() -> client.receive(83))).contains("at most 1000000 parts");
        client.ping();
    }

    @Test
    void aGarbledFrameEndsOnlyItsConnectionAndOnlyAfterEarlierAnswers() throws IOException {
        try (PbClient bad = new PbClient(node)) {
            bad.send(11, put("before", new byte[1]));
            bad.send(9, new byte[] {0x0a, 0x7f, 1});
            bad.send(11, put("after", new byte[1]));
            bad.receive(12);
            assertThat(errorOf(() -> bad.receive(10))).startsWith("Error processing incoming message: ");
            assertThat(bad.in.read()).isEqualTo(-1);
        }
        assertThat(client.get("bucket:'b' key:'after'").getContentCount()).isZero();
        node.untilStat("pbc_active", connections -> connections == 1);
    }

    @Test
    void answersEveryDamagedRequestWithoutAnInternalError() throws IOException {
        Map<Integer, byte[]> samples = new TreeMap<>(Map.of(
                11,
                        parse(
                                        RpbPutReq.class,
                                        "bucket:'b' key:'k' vclock:'abc' content{value:'v' indexes{key:'a_int' value:'1'}} w:1 return_body:true")
                                .toByteArray(),
                21,
                        parse(
                                        RpbSetBucketReq.class,
                                        "bucket:'p' props{n_val:2 r:1 allow_mult:true repl:FALSE linkfun{module:'m' function:'f'}}")
                                .toByteArray(),
                82,
                        parse(
                                        DtUpdateReq.class,
                                        "type:'maps' bucket:'b' key:'k' op{map_op{updates{field{name:'s' type:SET} set_op{adds:'x'}}}} return_body:true")
                                .toByteArray(),
                142,
                        parse(
                                        DtQueryReq.class,
                                        "type:'maps' bucket:'b' key:'k' path{name:'s' type:SET} max_results:2 continuation:'x'")
                                .toByteArray()));
        SplittableRandom random = new SplittableRandom(7);
        for (Map.Entry<Integer, byte[]> sample : samples.entrySet()) {
            for (int round = 0; round < 100; round++) {
                byte[] damaged = sample.getValue().clone();
                damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(8));
                try (PbClient bad = new PbClient(node)) {
                    bad.send(sample.getKey(), damaged);
                    bad.receive(sample.getKey() + 1);
                } catch (ErrorReplyException e) {
                    assertThat(e).hasMessageNotContaining("internal error");
                }
            }
        }
        client.ping();
    }

    @Test
    void freesWhatADepartedClientHeld() throws IOException {
        node.run(() -> node.database().holdPrefix = "k");
        try (PbClient leaver = new PbClient(node)) {
            leaver.send(11, put("k", new byte[MIB]));
            leaver.socket
                    .getOutputStream()
                    .write(ByteBuffer.allocate(200_000)
                            .putInt(MIB)
                            .put((byte) 11)
                            .array());
            node.untilStat("request_bytes_active", bytes -> bytes >= MIB + 200_000);
            leaver.socket.setSoLinger(true, 0);
        }
        node.run(node.database()::release);
        node.untilStat("request_bytes_active", bytes -> bytes == 0);
        assertThat(client.get("bucket:'b' key:'k'").getContentCount()).isOne();
    }
}
