package dev.rondel.server.service;

import dev.rondel.vnode.Key;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Why a request failed, in the two wordings that Riak has: a term over PB, which is the message, and a text over HTTP. */
public final class RequestException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final Logger LOG = LoggerFactory.getLogger(RequestException.class);

    /** The classes of failure that HTTP tells apart. */
    public enum Category {
        INVALID,
        FORBIDDEN,
        NOT_FOUND,
        CONFLICT,
        CONDITION_UNMET,
        FAILED,
        UNSUPPORTED,
        UNAVAILABLE
    }

    private final Category category;
    private final String text;

    RequestException(Category category, String term, String text) {
        super(term, null, false, false);
        this.category = category;
        this.text = text;
    }

    RequestException(Category category, String message) {
        this(category, message, message);
    }

    public static RequestException invalid(String message) {
        return new RequestException(Category.INVALID, message);
    }

    public static RequestException forbidden(String message) {
        return new RequestException(Category.FORBIDDEN, message);
    }

    /** What to tell the client of anything thrown for its request. An unexpected exception is logged. */
    public static RequestException of(Throwable thrown) {
        if (thrown instanceof RequestException known) return known;
        if (thrown instanceof CompletionException && thrown.getCause() != null) return of(thrown.getCause());
        LOG.error("A request failed unexpectedly", thrown);
        return Errors.failed("internal error (%s); see the node's log"
                .formatted(thrown.getClass().getSimpleName()));
    }

    /** The read that follows a write, whose failure must not pass for that of the write. */
    public static <T> CompletableFuture<T> readBack(Key key, CompletableFuture<T> read) {
        return read.exceptionally(thrown -> {
            throw Errors.failed("the write to '%s' was stored, but reading it back failed: %s"
                    .formatted(key.name(), of(thrown).getMessage()));
        });
    }

    public boolean isOverload() {
        return Errors.OVERLOAD.equals(getMessage());
    }

    public Category category() {
        return category;
    }

    public String text() {
        return text;
    }
}
