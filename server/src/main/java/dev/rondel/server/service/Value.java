package dev.rondel.server.service;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.Element;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Page;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A data type being read. Whoever is handed one reads it to its last batch or abandons it. */
public final class Value {
    /** About what a row takes in storage beyond its name and payload, so that a page and a whole value meet one limit. */
    private static final int ROW_BYTES = 16;

    private final Calls calls;
    private final Key key;
    private final Kind kind;
    private final boolean whole;
    private final Page first;
    private Page page;
    private Page.@Nullable Rest rest;
    private boolean abandoned;

    Value(Calls calls, Key key, Kind kind, boolean whole, Page first) {
        this.calls = calls;
        this.key = key;
        this.kind = kind;
        this.whole = whole;
        this.first = first;
        this.page = first;
        this.rest = first.rest();
    }

    /** The kind of what lies at the path that was read. */
    public Kind kind() {
        return kind;
    }

    public boolean found() {
        return first.found();
    }

    public @Nullable Bytes context() {
        return first.context();
    }

    public long count() {
        return first.count();
    }

    /** The value of a counter or hll. */
    public BigInteger number() {
        return first.elements().isEmpty()
                ? BigInteger.ZERO
                : first.elements().getFirst().number();
    }

    public List<Element> batch() {
        return page.elements();
    }

    public boolean isLastBatch() {
        return page.rest() == null;
    }

    /** Known at the last batch. */
    public @Nullable Bytes continuation() {
        return page.continuation();
    }

    /** Moves to the next batch. */
    public CompletableFuture<Value> advance() {
        Page.Rest asked = requireNonNull(rest);
        rest = null;
        return calls.next(key, asked).thenApply(next -> {
            page = next;
            rest = next.rest();
            if (abandoned) abandon();
            return this;
        });
    }

    /** Gives up the batches to come. Harmless when there are none. */
    public void abandon() {
        abandoned = true;
        if (rest != null) rest.abandon();
        rest = null;
    }

    /** Reads all the batches, for a reply that must go in one piece. */
    CompletableFuture<List<Element>> gather(int maxBytes, Admission admission) {
        Gathering gathering = new Gathering(maxBytes, admission.newHold());
        gathering.take();
        return gathering.result;
    }

    private final class Gathering {
        final CompletableFuture<List<Element>> result = new CompletableFuture<>();
        private final List<Element> elements = new ArrayList<>();
        private final int maxBytes;
        private final Admission.Hold hold;
        private long bytes;

        Gathering(int maxBytes, Admission.Hold hold) {
            this.maxBytes = maxBytes;
            this.hold = hold;
        }

        void take() {
            elements.addAll(batch());
            for (Element element : batch())
                bytes += element.field().name().length() + element.payload().length() + ROW_BYTES;
            if (bytes > maxBytes || (whole && first.storedBytes() > maxBytes)) {
                fail(RequestException.invalid(
                        ("this %s is larger than the %d bytes that one reply may hold (datatype.fetch.maximum); "
                                        + "read it in pages with DtQueryReq (message 142) and max_results, or over HTTP")
                                .formatted(Kinds.word(kind), maxBytes)));
            } else if (isLastBatch()) {
                hold.release();
                result.complete(elements);
            } else if (!hold.tryResize(bytes + (long) elements.size() * Limits.PART_BYTES)) {
                fail(Errors.overload());
            } else {
                var _ = advance().thenRun(this::take).exceptionally(thrown -> {
                    fail(thrown);
                    return null;
                });
            }
        }

        private void fail(Throwable cause) {
            abandon();
            hold.release();
            result.completeExceptionally(cause);
        }
    }
}
