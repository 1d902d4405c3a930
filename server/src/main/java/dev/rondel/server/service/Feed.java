package dev.rondel.server.service;

import dev.rondel.crdt.codec.Bytes;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The results of a query, read as they are asked for. Whoever has asked for any must close it. */
public interface Feed<T> {
    /**
     * Some results, perhaps none.
     *
     * @param continuation base64 text, on the last part of a full page
     */
    record Part<T>(List<T> items, boolean isLast, @Nullable Bytes continuation) {}

    /** Ask for one part at a time. */
    CompletableFuture<Part<T>> next();

    /** Stops the work, if any is left. A part that was asked for may then never come. */
    void close();
}
