package dev.rondel.server.http;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.Feed;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.Relay;
import dev.rondel.vnode.query.Hit;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's results as one response. Its head waits for the first of them, so that an early failure gets its status. */
final class ResultBody implements Relay.Format<Hit> {
    /** The text of the body. */
    interface Style {
        String contentType();

        Bytes write(Feed.Part<Hit> part, boolean isFirst);

        /** How the body ends after a failure, or null if it has no way to tell of one. */
        @Nullable
        Bytes failure(RequestException cause);
    }

    private final Delivery delivery;
    private final Style style;
    private boolean isBegun;

    ResultBody(Delivery delivery, Style style) {
        this.delivery = delivery;
        this.style = style;
    }

    @Override
    public List<Answer> answersTo(Feed.Part<Hit> part) {
        Bytes text = style.write(part, !isBegun);
        if (isBegun) return List.of(new Chunk(null, text, part.isLast() ? delivery.endingOfStream() : null));
        Response response = new Response(delivery, HttpResponseStatus.OK).header("Content-Type", style.contentType());
        if (part.isLast()) return List.of(response.append(text));
        isBegun = true;
        return List.of(new Chunk(response.headOfStream(), text, null));
    }

    @Override
    public Answer answerTo(RequestException failure) {
        if (!isBegun) return Response.failure(delivery, failure);
        Bytes text = style.failure(failure);
        return new Chunk(null, text, text == null ? Answer.Progress.FINAL : delivery.endingOfStream());
    }

    /**
     * A piece of the response.
     *
     * @param text null to cut it short: with neither its last chunk nor its last brace, it cannot pass for a whole one
     * @param ending null unless this is the last
     */
    private record Chunk(
            @Nullable HttpResponse head,
            @Nullable Bytes text,
            @Nullable Progress ending) implements Answer {
        @Override
        public long bytes() {
            return text == null ? 0 : text.length();
        }

        @Override
        public Progress write(ChannelHandlerContext out, Runnable whenReady) {
            if (head != null) Response.send(out, head);
            if (text != null) {
                Response.sendContent(out, text);
                if (ending != null) Response.send(out, LastHttpContent.EMPTY_LAST_CONTENT);
            }
            return ending == null ? Progress.DONE : ending;
        }

        @Override
        public void discard() {}
    }
}
