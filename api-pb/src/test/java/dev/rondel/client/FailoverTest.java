package dev.rondel.client;

import static dev.rondel.client.ScriptedNode.refuse;
import static dev.rondel.client.ScriptedNode.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.Frame;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbErrorResp;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbGetResp;
import dev.rondel.pb.RpbListKeysResp;
import dev.rondel.pb.TxnOutcomeResp;
import dev.rondel.pb.TxnOutcomeResp.Outcome;
import dev.rondel.pb.TxnStatusReq;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(60)
class FailoverTest {
    private static final Context SEEN = Context.parse("AQID");

    private final List<ScriptedNode> nodes = new ArrayList<>();
    private final AtomicInteger received = new AtomicInteger();
    private RondelClient client;

    enum Call {
        GET(true, bucket -> bucket.object("k").get()),
        GSET_ADD(true, bucket -> bucket.gset("k").add("a")),
        HLL_ADD(true, bucket -> bucket.hll("k").add("a")),
        SET_REMOVE(true, bucket -> bucket.set("k").after(SEEN).remove("a")),
        BLOB(true, bucket -> bucket.putBlob(Content.text("a"))),
        DECLARED(true, bucket -> bucket.with(o -> o.idempotent(true)).set("k").add("a")),
        PUT(false, bucket -> bucket.object("k").put(Content.text("a"), SEEN)),
        INSERT(false, bucket -> bucket.insert(Content.text("a"))),
        DELETE(false, bucket -> bucket.object("k").delete()),
        INCREMENT(false, bucket -> bucket.counter("k").after(SEEN).increment(1)),
        SET_ADD(false, bucket -> bucket.set("k").after(SEEN).update(List.of("a"), List.of("b"))),
        MAP_UPDATE(false, bucket -> bucket.map("k").after(SEEN).update(edit -> edit.flag("f", false)));

        private final boolean resent;

        @SuppressWarnings("ImmutableEnumChecker")
        private final Consumer<Bucket> make;

        Call(boolean resent, Consumer<Bucket> make) {
            this.resent = resent;
            this.make = make;
        }
    }

    @AfterEach
    void stop() throws IOException {
        if (client != null) client.close();
        for (ScriptedNode node : nodes) node.close();
    }

    @ParameterizedTest
    @EnumSource
    void aLostAnswerIsResentOnlyIfThatIsHarmless(Call call) throws IOException {
        assertResentOnlyIfHarmless(call, (request, out) -> {
            throw new IOException("dropped");
        });
    }

    @ParameterizedTest
    @EnumSource
    void aTimeoutOnTheServerIsResentOnlyIfThatIsHarmless(Call call) throws IOException {
        assertResentOnlyIfHarmless(call, (request, out) -> refuse(out, "timeout"));
    }

    @Test
    void aSilentNodeIsGivenUp() throws IOException {
        Bucket bucket = connect(firstThen((request, out) -> {}, FailoverTest::acknowledge));
        assertThatThrownBy(() -> bucket.with(o -> o.timeout(Duration.ofMillis(1)))
                        .counter("k")
                        .increment(1))
                .isInstanceOf(UnknownOutcomeException.class)
                .hasMessageContaining("no reply in time");
        bucket.counter("k").increment(1);
    }

    @Test
    void anUpdateThatWasNeverSentGoesToAnotherNode() throws IOException {
        Bucket bucket = connect(FailoverTest::acknowledge);
        nodes.get(0).close();
        for (int i = 0; i < 20; i++) bucket.counter("k" + i).increment(1);
        assertThat(received).hasValue(20);
    }

    @Test
    void aListingStartsAtANodeThatIsUp() throws IOException {
        RpbListKeysResp all = RpbListKeysResp.newBuilder()
                .addKeys(ByteString.copyFromUtf8("k"))
                .setDone(true)
                .build();
        Bucket bucket = connect((_, out) -> reply(out, 18, all));
        // The client has no connection to this one, and so cannot notice.
        nodes.getLast().close();

        for (int turn = 0; turn < nodes.size(); turn++) {
            try (Stream<ByteString> keys = bucket.streamKeys()) {
                assertThat(keys.toList()).isEqualTo(all.getKeysList());
            }
        }
    }

    @Test
    void aDatasetThatCouldNotBeAgreedHasAnUnknownOutcome() throws IOException {
        AdminResp unserved = AdminResp.newBuilder()
                .setText("no majority")
                .setUnavailable(true)
                .build();
        connect((_, out) -> reply(out, 141, unserved));

        assertThatThrownBy(() -> client.datasets().delete("d"))
                .isInstanceOf(UnknownOutcomeException.class)
                .hasMessageContaining("no majority");
    }

    @Test
    void anUpdateThatRondelShedGoesToAnotherNodeButOneThatRiakShedDoesNot() throws IOException {
        RpbErrorResp.Builder overload = RpbErrorResp.newBuilder()
                .setErrmsg(ByteString.copyFromUtf8("overload"))
                .setErrcode(0);
        Bucket bucket = connect((request, out) -> {
            switch (received.get()) {
                case 1 -> reply(out, 0, overload.clone().setUnavailable(true).build());
                case 2 -> acknowledge(request, out);
                default -> reply(out, 0, overload.build());
            }
        });

        bucket.counter("k").increment(1);
        assertThatThrownBy(() -> bucket.counter("k").increment(1)).isInstanceOf(UnknownOutcomeException.class);
        assertThat(received).hasValue(3);
    }

    @Test
    void aRefusalOfASecondSendLeavesTheFirstUnknown() throws IOException {
        Bucket bucket =
                connect(firstThen((request, out) -> refuse(out, "timeout"), (request, out) -> refuse(out, "no_type")));
        assertThatThrownBy(() -> bucket.gset("k").add("a")).isInstanceOf(UnknownOutcomeException.class);
        assertThatThrownBy(() -> bucket.gset("k").add("a")).isInstanceOf(InvalidRequestException.class);
    }

    @Test
    void manyRequestsShareOneConnectionAndGetTheirOwnReplies() throws IOException {
        Bucket bucket = connect((request, out) -> reply(
                out,
                10,
                RpbGetResp.newBuilder()
                        .addContent(RpbContent.newBuilder()
                                .setValue(request.parse(RpbGetReq.parser()).getKey()))
                        .build()));
        List<CompletableFuture<Siblings>> reads = IntStream.range(0, 3000)
                .mapToObj(i -> bucket.object("k" + i).getAsync())
                .toList();
        for (int i = 0; i < reads.size(); i++)
            assertThat(reads.get(i).join().value().orElseThrow().text()).isEqualTo("k" + i);
        assertThat(nodes).allMatch(node -> node.connections() <= 2);
    }

    @Test
    void aCommitWhoseAnswerIsLostIsSettledByItsId() throws IOException {
        UUID id = Transactions.newId();
        AtomicInteger asked = new AtomicInteger();
        Bucket bucket = connect((request, out) -> {
            if (request.code() != 154) throw new IOException("dropped");
            reply(
                    out,
                    155,
                    TxnOutcomeResp.newBuilder()
                            .setId(request.parse(TxnStatusReq.parser()).getId())
                            .setOutcome(asked.incrementAndGet() < 3 ? Outcome.UNKNOWN : Outcome.COMMITTED)
                            .setTime(7)
                            .build());
        });
        assertThat(client.transactions().write(id, 1, writes -> writes.delete(bucket.object("k"))))
                .isEqualTo(7);
    }

    @Test
    void aCommitThatCannotBeSettledNamesItsId() throws IOException {
        UUID id = Transactions.newId();
        Bucket bucket = connect((request, out) -> refuse(out, "timeout"));
        Transactions impatient = new Transactions(bucket.object("k").session.with(o -> o.retryFor(Duration.ZERO)));
        assertThatThrownBy(() -> impatient.write(id, 1, writes -> writes.delete(bucket.object("k"))))
                .isInstanceOfSatisfying(
                        UnknownOutcomeException.class,
                        unknown -> assertThat(unknown.transactionId()).contains(id));
    }

    @Test
    void aBlockingCallInACallbackIsRefused() throws IOException {
        CompletableFuture<Void> attached = new CompletableFuture<>();
        Bucket bucket = connect((request, out) -> {
            attached.join();
            acknowledge(request, out);
        });
        CompletableFuture<Void> nested = bucket.object("k").getAsync().thenRun(client::ping);
        attached.complete(null);
        assertThatThrownBy(nested::join).hasCauseInstanceOf(IllegalStateException.class);
    }

    @Test
    void aClusterThatIsDownIsNamed() throws IOException {
        ScriptedNode gone = new ScriptedNode(FailoverTest::acknowledge);
        gone.close();
        assertThatThrownBy(() -> RondelClient.connect(gone.address()))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining(gone.address());
    }

    @Test
    void aServerThatKnowsNoRingIsUsedThroughItsContactPoint() throws IOException {
        nodes.add(new ScriptedNode((request, out) -> refuse(out, "Unknown message code: " + request.code())));
        client = RondelClient.connect(nodes.get(0).address());
        client.ping();
        assertThat(client.nodes()).hasSize(1);
    }

    private void assertResentOnlyIfHarmless(Call call, ScriptedNode.Script fault) throws IOException {
        Bucket bucket = connect(firstThen(fault, FailoverTest::acknowledge));
        if (call.resent) call.make.accept(bucket);
        else {
            assertThatThrownBy(() -> call.make.accept(bucket))
                    .isInstanceOf(UnknownOutcomeException.class)
                    .hasMessageContaining("not idempotent");
        }
        assertThat(received).hasValue(call.resent ? 2 : 1);
    }

    private ScriptedNode.Script firstThen(ScriptedNode.Script first, ScriptedNode.Script later) {
        return (request, out) -> (received.get() == 1 ? first : later).answer(request, out);
    }

    private static void acknowledge(Frame request, DataOutputStream out) throws IOException {
        reply(out, request.code() + 1, Empty.getDefaultInstance());
    }

    /** Two nodes that follow one script. */
    private Bucket connect(ScriptedNode.Script script) throws IOException {
        RondelClient.Builder builder = RondelClient.builder().discovery(false);
        for (int i = 0; i < 2; i++) {
            nodes.add(new ScriptedNode((request, out) -> {
                received.incrementAndGet();
                script.answer(request, out);
            }));
            builder.contactPoints(nodes.get(i).address());
        }
        client = builder.connect();
        return client.bucket("b");
    }
}
