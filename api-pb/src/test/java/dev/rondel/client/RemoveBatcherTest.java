package dev.rondel.client;

import static dev.rondel.client.ScriptedNode.refuse;
import static dev.rondel.client.ScriptedNode.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtQueryResp;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.DtUpdateResp;
import dev.rondel.pb.MessageCode;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class RemoveBatcherTest {
    /** Each update that the node received, as its context and its members. */
    private final List<String> updates = new CopyOnWriteArrayList<>();

    @Test
    void removesThatReadOneContextShareAnUpdate() throws IOException {
        assertThat(removeAtOnce(_ -> "x", "a", "b", "c", "b")).noneMatch(CompletableFuture::isCompletedExceptionally);
        assertThat(updates).containsExactly("x[a]", "x[b, c]");
    }

    @Test
    void eachRemoveKeepsTheContextThatItRead() throws IOException {
        assertThat(removeAtOnce(read -> read < 3 ? "x" : "y", "a", "b", "c", "d", "e"))
                .noneMatch(CompletableFuture::isCompletedExceptionally);
        assertThat(updates).containsExactly("x[a]", "y[d]", "x[b, c]", "y[e]");
    }

    @Test
    void aRefusedRemoveFailsNoOther() throws IOException {
        List<CompletableFuture<Context>> removes = removeAtOnce(_ -> "x", "a", "refused", "c");
        assertThatThrownBy(removes.get(1)::join).hasCauseInstanceOf(InvalidRequestException.class);
        assertThat(removes.get(2)).isCompleted();
        assertThat(updates).containsExactly("x[a]", "x[refused, c]", "x[refused]", "x[c]");
    }

    /** The node answers nothing until every remove has been asked for. Returns once all have ended. */
    private List<CompletableFuture<Context>> removeAtOnce(IntFunction<String> contextOfRead, String... members)
            throws IOException {
        CompletableFuture<Void> allAsked = new CompletableFuture<>();
        AtomicInteger reads = new AtomicInteger();
        ScriptedNode.Script script = (request, out) -> {
            allAsked.join();
            if (request.code() == MessageCode.DT_QUERY_REQ.number()) {
                DtQueryResp.Builder current = DtQueryResp.newBuilder()
                        .setType(DataType.SET)
                        .setContext(ByteString.copyFromUtf8(contextOfRead.apply(reads.getAndIncrement())));
                reply(out, MessageCode.DT_QUERY_RESP.number(), current.build());
                return;
            }
            DtUpdateReq update = request.parse(DtUpdateReq.parser());
            List<String> removed = Codec.TEXT.decode(update.getOp().getSetOp().getRemovesList());
            updates.add(update.getContext().toStringUtf8() + removed);
            if (removed.contains("refused")) refuse(out, "too large");
            else reply(out, MessageCode.DT_UPDATE_RESP.number(), DtUpdateResp.getDefaultInstance());
        };
        try (ScriptedNode node = new ScriptedNode(script);
                RondelClient client = RondelClient.builder()
                        .discovery(false)
                        .contactPoints(node.address())
                        .connect()) {
            SetRef<String> set = client.bucket("b").set("k");
            List<CompletableFuture<Context>> removes =
                    Stream.of(members).map(set::removeAsync).toList();
            allAsked.complete(null);
            for (CompletableFuture<Context> remove : removes)
                remove.handle((_, _) -> true).join();
            return removes;
        }
    }
}
