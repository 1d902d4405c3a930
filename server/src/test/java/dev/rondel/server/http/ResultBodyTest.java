package dev.rondel.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.Feed;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.vnode.query.Hit;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpResponseEncoder;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How each style of response ends when its query fails after the first results. */
class ResultBodyTest {
    private static final String LAST_CHUNK = "\r\n0\r\n\r\n";

    private Answer.Progress ending;

    private String failMidway(ResultBody.Style style) {
        ResultBody body = new ResultBody(Delivery.INTERIM, style);
        Hit hit = new Hit(Bytes.utf8("k"), Bytes.EMPTY);
        List<Answer> answers = new ArrayList<>(body.answersTo(new Feed.Part<>(List.of(hit), false, null)));
        answers.add(body.answerTo(RequestException.invalid("timeout")));
        EmbeddedChannel channel = new EmbeddedChannel(new HttpResponseEncoder(), new ChannelInboundHandlerAdapter());
        for (Answer answer : answers) ending = answer.write(channel.pipeline().lastContext(), () -> {});
        channel.flushOutbound();
        StringBuilder sent = new StringBuilder();
        for (ByteBuf piece = channel.readOutbound(); piece != null; piece = channel.readOutbound()) {
            sent.append(piece.toString(ISO_8859_1));
            piece.release();
        }
        return sent.toString().replace('"', '\'');
    }

    @Test
    void aDocumentIsCutShortWithItsConnection() {
        assertThat(failMidway(new ResultStyles.Document("keys"))).endsWith("{'keys':['k'\r\n");
        assertThat(ending).isEqualTo(Answer.Progress.FINAL);
    }

    @Test
    void aStreamEndsWithTheError() {
        assertThat(failMidway(new ResultStyles.Sequence("keys"))).endsWith("{'error':'timeout'}" + LAST_CHUNK);
        assertThat(failMidway(new ResultStyles.Multipart("keys", "B")))
                .endsWith("{'error':'timeout'}\r\n--B--\r\n" + LAST_CHUNK);
        assertThat(ending).isEqualTo(Answer.Progress.DONE);
    }
}
