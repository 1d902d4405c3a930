package dev.rondel.server.service;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Loop;
import dev.rondel.server.stats.Stats;
import dev.rondel.server.stats.Stats.Access;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Database;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.StoredObject;
import dev.rondel.vnode.WriteOptions;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The calls to the data layer, as futures that fail with Riak's errors, counted and timed. */
final class Calls {
    private final Loop loop;
    private final Database database;
    private final Stats stats;
    private final Admission admission;

    Calls(Loop loop, Database database, Stats stats, Admission admission) {
        this.admission = admission;
        this.loop = loop;
        this.database = database;
        this.stats = stats;
    }

    CompletableFuture<StoredObject> get(Key key, ReadOptions options) {
        Pending<StoredObject> reply = new Pending<>(key, Access.GET, Kind.OBJECT);
        new Loading<>(reply, (bytes, loaded) -> database.get(key, options.upTo(bytes), loaded)).start();
        return reply;
    }

    CompletableFuture<Page> fetch(Key key, Kind kind, Selection selection, ReadOptions options) {
        Pending<Page> reply = new Pending<>(key, Access.GET, kind);
        new Loading<>(reply, (bytes, loaded) -> database.fetch(key, kind, selection, options.upTo(bytes), loaded))
                .start();
        return reply;
    }

    CompletableFuture<Bytes> put(Key key, Content content, @Nullable Bytes vclock, WriteOptions options) {
        Pending<Bytes> reply = new Pending<>(key, Access.PUT, Kind.OBJECT);
        database.put(key, content, vclock, options, reply);
        return reply;
    }

    CompletableFuture<Bytes> update(
            Key key, Kind kind, Operation operation, @Nullable Bytes context, WriteOptions options) {
        Pending<Bytes> reply = new Pending<>(key, Access.PUT, kind);
        database.update(key, kind, operation, context, options, reply);
        return reply;
    }

    /** A call to the layer of transactions. */
    <T> CompletableFuture<T> counted(Access access, Kind kind, Consumer<Reply<T>> call) {
        long startMicros = loop.wallMicros();
        return uncounted(call).whenComplete((_, _) -> stats.served(access, kind, loop.wallMicros() - startMicros));
    }

    static <T> CompletableFuture<T> uncounted(Consumer<Reply<T>> call) {
        CompletableFuture<T> result = new CompletableFuture<>();
        call.accept(Reply.of(result::complete, failure -> result.completeExceptionally(Errors.of(failure))));
        return result;
    }

    /** Starts in a task of its own, so that a long value neither deepens the stack nor keeps the loop to itself. */
    CompletableFuture<Page> next(Key key, Page.Rest rest) {
        CompletableFuture<Page> page = new CompletableFuture<>();
        loop.execute(() ->
                rest.next(Reply.of(page::complete, failure -> page.completeExceptionally(Errors.of(failure, key)))));
        return page;
    }

    /** A read that finds memory for a large value before any replica loads it, so that shedding it costs nothing. */
    private final class Loading<T> implements Reply<T> {
        private final Admission.Hold hold = admission.newHold();
        private final Reply<T> reply;
        private final BiConsumer<Integer, Reply<T>> readUpTo;

        Loading(Reply<T> reply, BiConsumer<Integer, Reply<T>> readUpTo) {
            this.reply = reply;
            this.readUpTo = readUpTo;
        }

        void start() {
            readUpTo.accept(admission.unaskedBytes(), this);
        }

        @Override
        public void ok(T result) {
            hold.release();
            reply.ok(result);
        }

        @Override
        public void failed(Failure failure) {
            boolean needsMemory = failure.reason() == Failure.Reason.TOO_LARGE;
            if (needsMemory && hold.tryResize(failure.got())) {
                // With room to spare, as the value may grow meanwhile or be larger on another replica.
                readUpTo.accept((int) Math.min(failure.got() * 5 / 4, ReadOptions.ANY_SIZE), this);
                return;
            }
            hold.release();
            reply.failed(needsMemory ? Failure.of(Failure.Reason.OVERLOAD) : failure);
        }
    }

    private final class Pending<T> extends CompletableFuture<T> implements Reply<T> {
        private final long startMicros = loop.wallMicros();
        private final Key key;
        private final Access access;
        private final Kind kind;

        Pending(Key key, Access access, Kind kind) {
            this.key = key;
            this.access = access;
            this.kind = kind;
        }

        @Override
        public void ok(T result) {
            stats.served(access, kind, loop.wallMicros() - startMicros);
            complete(result);
        }

        @Override
        public void failed(Failure failure) {
            stats.served(access, kind, loop.wallMicros() - startMicros);
            completeExceptionally(Errors.of(failure, key));
        }
    }
}
