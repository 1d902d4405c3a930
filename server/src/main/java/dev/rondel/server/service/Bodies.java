package dev.rondel.server.service;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.query.Hit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Reads the objects of the keys that a query finds: many at once while they are small, one at a time if large. */
public final class Bodies implements Feed<Bodies.Body> {
    private static final int MAX_READS = 32;
    private static final int BYTES_PER_PART = 256 << 10;

    public record Body(Bytes key, Siblings siblings) {}

    private final Feed<Hit> keys;
    private final Function<Bytes, CompletableFuture<Siblings>> reader;
    private Part<Hit> unread = new Part<>(List.of(), false, null);
    private int reads = 1;

    Bodies(Feed<Hit> keys, Function<Bytes, CompletableFuture<Siblings>> reader) {
        this.keys = keys;
        this.reader = reader;
    }

    @Override
    public CompletableFuture<Part<Body>> next() {
        return unread.items().isEmpty() ? keys.next().thenCompose(this::read) : read(unread);
    }

    private CompletableFuture<Part<Body>> read(Part<Hit> found) {
        List<Hit> hits = found.items();
        int count = Math.min(reads, hits.size());
        unread = new Part<>(hits.subList(count, hits.size()), found.isLast(), found.continuation());
        boolean isLast = found.isLast() && count == hits.size();
        List<CompletableFuture<Body>> bodies = hits.subList(0, count).stream()
                .map(hit -> reader.apply(hit.name()).thenApply(siblings -> new Body(hit.name(), siblings)))
                .toList();
        return CompletableFuture.allOf(bodies.toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> new Part<>(live(bodies), isLast, isLast ? found.continuation() : null));
    }

    /** A key may have been deleted since it was found. */
    private List<Body> live(List<CompletableFuture<Body>> read) {
        List<Body> bodies = read.stream()
                .map(CompletableFuture::join)
                .filter(body -> body.siblings.isLive())
                .toList();
        long largest =
                bodies.stream().mapToLong(body -> body.siblings.valueBytes()).reduce(1, Math::max);
        reads = (int) Math.max(1, Math.min(Math.min(2L * reads, MAX_READS), BYTES_PER_PART / largest));
        return bodies;
    }

    @Override
    public void close() {
        keys.close();
    }
}
