package dev.rondel.client;

import com.google.protobuf.ByteString;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Results that are fetched a page at a time as they are used. Each iteration runs the query anew. */
public final class Pages<T> implements Iterable<T> {
    private final Function<ByteString, CompletableFuture<Page<T>>> fetch;

    Pages(Function<ByteString, CompletableFuture<Page<T>>> fetch) {
        this.fetch = fetch;
    }

    /** The page that starts at a continuation, which is empty for the first. */
    public Page<T> page(ByteString continuation) {
        return Futures.await(() -> pageAsync(continuation));
    }

    public CompletableFuture<Page<T>> pageAsync(ByteString continuation) {
        return fetch.apply(continuation);
    }

    /** Gives each result to {@code action}, in order, on the client's threads. */
    public CompletableFuture<Void> forEachAsync(Consumer<? super T> action) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        visit(ByteString.EMPTY, action, done);
        return done;
    }

    public Stream<T> stream() {
        return StreamSupport.stream(spliterator(), false);
    }

    public List<T> toList() {
        return stream().toList();
    }

    @Override
    public Iterator<T> iterator() {
        return new Iterator<>() {
            private Iterator<T> items = Collections.emptyIterator();
            private @Nullable ByteString next = ByteString.EMPTY;

            @Override
            public boolean hasNext() {
                while (!items.hasNext() && next != null) {
                    Page<T> page = page(next);
                    items = page.items().iterator();
                    next = page.isLast() ? null : page.continuation();
                }
                return items.hasNext();
            }

            @Override
            public T next() {
                if (!hasNext()) throw new NoSuchElementException();
                return items.next();
            }
        };
    }

    /** Not a chain of futures, which would grow with the number of pages. */
    private void visit(ByteString from, Consumer<? super T> action, CompletableFuture<Void> done) {
        var _ = pageAsync(from)
                .thenAccept(page -> {
                    page.items().forEach(action);
                    if (page.isLast()) done.complete(null);
                    else if (!done.isDone()) visit(page.continuation(), action, done);
                })
                .whenComplete((_, failure) -> {
                    if (failure != null) done.completeExceptionally(failure);
                });
    }
}
