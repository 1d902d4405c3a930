package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbGetResp;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.pb.RpbPutResp;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A key that holds an object. Conditions are atomic only in a transactional type. */
public final class ObjectRef extends Ref {
    ObjectRef(Session session, Key key) {
        super(session, key);
    }

    public Siblings get() {
        return Futures.await(this::getAsync);
    }

    public CompletableFuture<Siblings> getAsync() {
        return read(false);
    }

    /** Reads the metadata and the context, and leaves the values empty. */
    public Siblings head() {
        return Futures.await(this::headAsync);
    }

    public CompletableFuture<Siblings> headAsync() {
        return read(true);
    }

    /** Replaces whatever the key holds, which takes a read and a write. */
    public void put(Content content) {
        Futures.await(() -> putAsync(content));
    }

    public CompletableFuture<Void> putAsync(Content content) {
        return untilCurrent(() -> headAsync().thenCompose(found -> putAsync(content, found.context())));
    }

    /** Replaces what {@code seen} covers, in one request. Where siblings are allowed, any other value stays as one. */
    public void put(Content content, Context seen) {
        Futures.await(() -> putAsync(content, seen));
    }

    public CompletableFuture<Void> putAsync(Content content, Context seen) {
        return write(request(content, seen));
    }

    /** Throws {@link ConditionFailedException} if the key has a value. */
    public void putIfAbsent(Content content) {
        Futures.await(() -> putIfAbsentAsync(content));
    }

    public CompletableFuture<Void> putIfAbsentAsync(Content content) {
        return write(request(content, Context.NONE).setIfNoneMatch(true));
    }

    /**
     * Throws {@link ConditionFailedException} unless the key is still as the read that gave {@code seen} found it. A key
     * that was found deleted always counts as changed: use {@link #putIfAbsent}.
     */
    public void putIfUnchanged(Content content, Context seen) {
        Futures.await(() -> putIfUnchangedAsync(content, seen));
    }

    public CompletableFuture<Void> putIfUnchangedAsync(Content content, Context seen) {
        return seen.isEmpty()
                ? putIfAbsentAsync(content)
                : write(request(content, seen).setIfNotModified(true));
    }

    /**
     * Reads, resolves, changes and writes back, and returns what it wrote. {@code change} runs again if the write is
     * refused as stale, which in a transactional type makes the whole atomic.
     */
    public Content update(Resolver resolver, Function<Optional<Content>, Content> change) {
        return Futures.awaitRunning(caller -> update(resolver, change, caller));
    }

    public CompletableFuture<Content> updateAsync(Resolver resolver, Function<Optional<Content>, Content> change) {
        return update(resolver, change, Runnable::run);
    }

    /** Deletes whatever the key holds. */
    public void delete() {
        delete(Context.NONE);
    }

    public CompletableFuture<Void> deleteAsync() {
        return deleteAsync(Context.NONE);
    }

    /** Deletes what {@code seen} covers. */
    public void delete(Context seen) {
        Futures.await(() -> deleteAsync(seen));
    }

    public CompletableFuture<Void> deleteAsync(Context seen) {
        return deleteKey(seen);
    }

    CompletableFuture<ByteString> putUnderNewKey(Content content) {
        return send(request(content, Context.NONE).clearKey(), null).thenApply(RpbPutResp::getKey);
    }

    private CompletableFuture<Content> update(
            Resolver resolver, Function<Optional<Content>, Content> change, Executor executor) {
        return untilCurrent(() -> getAsync()
                .thenComposeAsync(
                        found -> {
                            Content changed = change.apply(found.resolve(resolver));
                            return write(request(changed, found.context()).setIfNoneMatch(!found.isFound()))
                                    .thenApply(written -> changed);
                        },
                        executor));
    }

    private <T> CompletableFuture<T> untilCurrent(Supplier<CompletableFuture<T>> attempt) {
        return session.retrying(attempt, ConditionFailedException.class::isInstance);
    }

    private CompletableFuture<Siblings> read(boolean head) {
        RpbGetReq.Builder get = RpbGetReq.newBuilder()
                .setType(key.type())
                .setBucket(key.bucket())
                .setKey(key.name())
                .setHead(head)
                .setDeletedvclock(true);
        return session.read(MessageCode.GET_REQ, session.options().applyTo(get), RpbGetResp.parser(), key)
                .thenApply(Siblings::of);
    }

    private RpbPutReq.Builder request(Content content, Context seen) {
        RpbPutReq.Builder put = RpbPutReq.newBuilder()
                .setType(key.type())
                .setBucket(key.bucket())
                .setKey(key.name())
                .setContent(content.message());
        return seen.isEmpty() ? put : put.setVclock(seen.bytes());
    }

    private CompletableFuture<Void> write(RpbPutReq.Builder put) {
        return Futures.discarding(send(put, key));
    }

    private CompletableFuture<RpbPutResp> send(RpbPutReq.Builder put, @Nullable Key route) {
        Options options = session.options();
        return session.send(
                MessageCode.PUT_REQ, options.applyTo(put), RpbPutResp.parser(), options.effectOfUpdate(false), route);
    }
}
