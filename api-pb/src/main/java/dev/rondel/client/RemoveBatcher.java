package dev.rondel.client;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.rondel.pb.MapField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Gatherers;

/**
 * Joins concurrent removes from one set into one update, as a node runs a connection's removes one at a time, each with
 * its own fsync. Only removes that read the same context are joined, so each takes just what it would take alone.
 */
final class RemoveBatcher {
    private static final int MAX_BATCH = 1000;

    /** All that makes a remove's request, but for the member. */
    record Scope(Key key, List<MapField> path, Options options, Context context) {}

    /** Sends one update that removes the members. */
    interface Sender extends Function<List<ByteString>, CompletableFuture<Context>> {}

    private record Remove(ByteString member, CompletableFuture<Context> result) {}

    /** A scope is here while its first remove is in flight, with those that have come since. */
    private final Map<Scope, List<Remove>> waiting = new HashMap<>();

    CompletableFuture<Context> remove(Scope scope, ByteString member, Sender sender) {
        Remove remove = new Remove(member, new CompletableFuture<>());
        if (!tryWait(scope, remove)) {
            var _ = send(List.of(remove), sender).whenComplete((_, _) -> sendWaiting(scope, sender));
        }
        return remove.result;
    }

    /** False for the scope's first remove, which waits for none. */
    private synchronized boolean tryWait(Scope scope, Remove remove) {
        List<Remove> others = waiting.putIfAbsent(scope, new ArrayList<>());
        if (others == null) return false;
        others.add(remove);
        return true;
    }

    private synchronized List<Remove> takeWaiting(Scope scope) {
        return requireNonNull(waiting.remove(scope));
    }

    private void sendWaiting(Scope scope, Sender sender) {
        takeWaiting(scope).stream().gather(Gatherers.windowFixed(MAX_BATCH)).forEach(batch -> {
            var _ = send(batch, sender);
        });
    }

    private static CompletableFuture<Context> send(List<Remove> batch, Sender sender) {
        List<ByteString> members = batch.stream().map(Remove::member).distinct().toList();
        return CompletableFuture.completedFuture(members).thenCompose(sender).whenComplete((context, failure) -> {
            for (Remove remove : batch) {
                if (failure == null) remove.result.complete(context);
                else if (batch.size() > 1 && Futures.cause(failure) instanceof InvalidRequestException) {
                    // Together they may have passed a limit that none passes alone.
                    var _ = send(List.of(remove), sender);
                } else remove.result.completeExceptionally(failure);
            }
        });
    }
}
