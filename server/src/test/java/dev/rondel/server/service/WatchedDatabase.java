package dev.rondel.server.service;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Database;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.StoredObject;
import dev.rondel.vnode.WriteOptions;
import dev.rondel.vnode.query.Queries;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Passes calls on, while letting a test see, delay and fail them. */
public final class WatchedDatabase implements Database {
    private final Database real;
    private final List<Runnable> held = new ArrayList<>();

    public ReadOptions lastRead;
    public WriteOptions lastWrite;

    /** Calls on keys that start with this wait for {@link #release}. */
    public String holdPrefix;

    public Failure readFailure;
    public Failure writeFailure;
    public Failure batchFailure;
    public UnaryOperator<Page> pageChange = page -> page;
    public int batches;
    public int abandoned;

    WatchedDatabase(Database real) {
        this.real = real;
    }

    public int heldCalls() {
        return held.size();
    }

    /** Lets the held calls go on, the latest first. */
    public void release() {
        holdPrefix = null;
        while (!held.isEmpty()) held.removeLast().run();
    }

    @Override
    public void get(Key key, ReadOptions options, Reply<StoredObject> reply) {
        lastRead = options.upTo(ReadOptions.ANY_SIZE);
        pass(key, readFailure, reply, () -> real.get(key, options, reply));
    }

    @Override
    public void fetch(Key key, Kind kind, Selection selection, ReadOptions options, Reply<Page> reply) {
        lastRead = options.upTo(ReadOptions.ANY_SIZE);
        pass(key, readFailure, reply, () -> real.fetch(key, kind, selection, options, watching(reply)));
    }

    @Override
    public void put(Key key, Content content, Bytes vclock, WriteOptions options, Reply<Bytes> reply) {
        lastWrite = options;
        pass(key, writeFailure, reply, () -> real.put(key, content, vclock, options, reply));
    }

    @Override
    public void update(
            Key key, Kind kind, Operation operation, Bytes context, WriteOptions options, Reply<Bytes> reply) {
        lastWrite = options;
        pass(key, writeFailure, reply, () -> real.update(key, kind, operation, context, options, reply));
    }

    @Override
    public List<Replica> preflist(Key key, int nVal) {
        return real.preflist(key, nVal);
    }

    @Override
    public List<Transfer> transfers() {
        return real.transfers();
    }

    @Override
    public Queries queries() {
        return real.queries();
    }

    @Override
    public Counts counts() {
        return real.counts();
    }

    private void pass(Key key, Failure failure, Reply<?> reply, Runnable call) {
        if (failure != null) reply.failed(failure);
        else if (holdPrefix != null && key.name().toUtf8().startsWith(holdPrefix)) held.add(call);
        else call.run();
    }

    private Reply<Page> watching(Reply<Page> reply) {
        return Reply.of(
                page -> {
                    batches++;
                    Page.Rest rest = page.rest() == null ? null : watching(page.rest());
                    reply.ok(pageChange.apply(new Page(
                            page.context(),
                            page.found(),
                            page.count(),
                            page.storedBytes(),
                            page.elements(),
                            page.continuation(),
                            rest)));
                },
                reply::failed);
    }

    private Page.Rest watching(Page.Rest rest) {
        return new Page.Rest() {
            @Override
            public void next(Reply<Page> reply) {
                if (batchFailure == null) {
                    rest.next(watching(reply));
                } else {
                    rest.abandon();
                    reply.failed(batchFailure);
                }
            }

            @Override
            public void abandon() {
                abandoned++;
                rest.abandon();
            }
        };
    }
}
