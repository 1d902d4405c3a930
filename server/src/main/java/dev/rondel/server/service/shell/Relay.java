package dev.rondel.server.service.shell;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.security.Need;
import dev.rondel.server.service.Admission;
import dev.rondel.server.service.Feed;
import dev.rondel.server.service.RequestException;
import dev.rondel.vnode.Key;
import io.netty.channel.ChannelHandlerContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Sends a query's results, asking for each part only when the one before has gone to the socket. */
public final class Relay<T> implements Answer {
    /** How a protocol words the results. The last answer that it gives decides whether the connection goes on. */
    public interface Format<T> {
        /** What to send for the part, perhaps nothing yet. It may throw a {@link RequestException}. */
        List<Answer> answersTo(Feed.Part<T> part);

        /** What to send in place of the rest. */
        Answer answerTo(RequestException failure);

        /** Frees what it holds. */
        default void close() {}
    }

    private final Feed<T> feed;
    private final Format<T> format;
    private final Deque<Answer> unsent = new ArrayDeque<>();
    private boolean isAsking;
    private boolean isOver;

    private Relay(Feed<T> feed, Format<T> format) {
        this.feed = feed;
        this.format = format;
    }

    /** The query starts when its turn to be answered comes, and so sees the connection's earlier writes. */
    public static <T> Work of(Need need, BucketId bucket, Supplier<Feed<T>> query, Format<T> format) {
        return Work.reading(
                        new Key(bucket, Bytes.EMPTY),
                        () -> CompletableFuture.completedFuture(new Relay<>(query.get(), format)))
                .needing(need);
    }

    @Override
    public long bytes() {
        // Large enough to count as a large reply, of which a connection starts only a few at once.
        return 2L * Admission.SMALL_BYTES;
    }

    @Override
    public Progress write(ChannelHandlerContext out, Runnable whenReady) {
        if (unsent.isEmpty()) {
            if (!isAsking) ask(whenReady);
            return isAsking ? Progress.WAITING : Progress.MORE;
        }
        Progress progress = unsent.getFirst().write(out, whenReady);
        if (progress == Progress.MORE) return progress;
        unsent.removeFirst();
        if (!isOver || !unsent.isEmpty()) return Progress.MORE;
        discard();
        return progress;
    }

    private void ask(Runnable whenReady) {
        isAsking = true;
        // Composed, so that a failure to ask is handled like a failure to answer.
        var _ = CompletableFuture.completedFuture(feed)
                .thenCompose(Feed::next)
                .thenAccept(part -> {
                    if (isOver) return;
                    unsent.addAll(format.answersTo(part));
                    isOver = part.isLast();
                })
                .whenComplete((taken, thrown) -> {
                    if (thrown != null && !isOver) unsent.add(format.answerTo(RequestException.of(thrown)));
                    isOver |= thrown != null;
                    isAsking = false;
                    whenReady.run();
                });
    }

    @Override
    public void discard() {
        isOver = true;
        feed.close();
        format.close();
        unsent.forEach(Answer::discard);
        unsent.clear();
    }
}
