package dev.rondel.vnode.shard;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.protocol.FailedException;
import dev.rondel.vnode.protocol.Replicas;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Answers each {@link ShardRequest} from this node's shards. */
final class ShardServer {
    static final long NO_SESSION = 0;
    /** A reader that takes a page renews the views that it has not used for this long. */
    static final long RENEWAL_MILLIS = 15_000;
    /** So that a reader may always pause for a minute. */
    private static final long IDLE_MILLIS = 60_000 + RENEWAL_MILLIS;

    private static final int MAX_VIEWS = 1 << 16;
    private static final long FOUND_BYTES = 4 << 20;

    private record Session(View view, long expiresAt) {}

    private final Replicas replicas;
    private final Site site;
    /** In order of their last use. */
    private final Map<Long, Session> sessions = new LinkedHashMap<>();

    ShardServer(Replicas replicas) {
        this.replicas = replicas;
        site = replicas.site();
    }

    <R> void look(ShardRequest.Look<R> request, Reply<ShardRequest.Seen<R>> reply) {
        replicas.serve(
                request.key(),
                id -> {
                    boolean isNew = request.session() == NO_SESSION;
                    long session = isNew ? site.loop().random().nextLong() | 1 : request.session();
                    return use(session, isNew ? open(id, request.atLeast()) : take(session), view -> {
                        if (!isNew) view.layOver(request.deltas());
                        // Before the task, which may draft on the view.
                        CausalContext context = view.context();
                        return new ShardRequest.Seen<>(
                                session, context, view.marks(), request.task().runOn(view));
                    });
                },
                reply);
    }

    void more(ShardRequest.More request, Reply<Task.Slice> reply) {
        replicas.serve(
                request.key(),
                id -> use(request.session(), take(request.session()), view -> view.next(request.maxBytes())),
                reply);
    }

    private View open(ValueId id, CausalContext atLeast) {
        if (sessions.size() >= MAX_VIEWS) throw new FailedException(Failure.of(Failure.Reason.OVERLOAD));
        LocalValue value = replicas.values().openUndamaged(id);
        if (!value.summary().context().covers(atLeast))
            throw FailedException.unavailable(site.self() + " no longer holds the shard");
        return new View(value, site.store().snapshot());
    }

    private View take(long id) {
        Session session = sessions.remove(id);
        if (session == null)
            throw FailedException.unavailable("the read was left idle for too long, or its node restarted");
        return session.view;
    }

    /** Keeps the view under the session if the work succeeds, and closes it if not. */
    private <R> R use(long session, View view, Function<View, R> work) {
        try {
            R result = work.apply(view);
            sessions.put(session, new Session(view, site.loop().nowMillis() + IDLE_MILLIS));
            return result;
        } finally {
            if (!sessions.containsKey(session)) view.close();
        }
    }

    void close(ShardRequest.Close request, Reply<Done> reply) {
        for (long session : request.sessions())
            if (sessions.containsKey(session)) take(session).close();
        reply.ok(Done.DONE);
    }

    void closeIdleViews() {
        while (!sessions.isEmpty()) {
            Map.Entry<Long, Session> oldest = sessions.entrySet().iterator().next();
            if (oldest.getValue().expiresAt > site.loop().nowMillis()) return;
            take(oldest.getKey()).close();
        }
    }

    void holds(ShardRequest.Holds request, Reply<CausalContext> reply) {
        replicas.serve(
                request.key(),
                replicas.values()::open,
                Reply.of(
                        value -> replicas.whenDurable(
                                value.id(),
                                Reply.of(done -> reply.ok(value.summary().context()), reply::failed)),
                        reply::failed));
    }

    void search(ShardRequest.Search request, Reply<ShardRequest.Found> reply) {
        ValueId parent = site.idOf(request.key());
        if (parent == null) {
            reply.failed(Failure.of(Failure.Reason.UNKNOWN_TYPE));
            return;
        }
        Finder finder = new Finder(request.dots());
        Gather.<Integer, Done>all(
                IntStream.range(0, parent.props().shards()).boxed().toList(),
                (shard, searched) ->
                        replicas.serve(ShardKeys.shard(site, parent, shard).key(), finder::search, searched),
                Reply.of(all -> reply.ok(finder.found()), reply::failed));
    }

    private final class Finder {
        final ShardContexts wanted;
        final List<Parcel> parcels = new ArrayList<>();
        ShardContexts existing = ShardContexts.NONE;
        long room = FOUND_BYTES;

        Finder(ShardContexts wanted) {
            this.wanted = wanted;
        }

        Done search(ValueId id) {
            LocalValue value = replicas.values().open(id);
            existing = existing.union(wanted.intersection(
                    ShardContexts.of(ShardKeys.numberOf(id), value.summary().context())));
            RowSource rows = value.rowsIn(site.store());
            for (int shard : wanted.byShard().keySet()) {
                Parcel.ANNEX.scan(rows, Parcel.firstFor(shard), note -> {
                    Parcel parcel = Parcel.of(note);
                    if (parcel.shard() == shard && wanted.in(shard).contains(parcel.dot())) add(parcel);
                    return parcel.shard() == shard;
                });
            }
            return Done.DONE;
        }

        private void add(Parcel parcel) {
            existing = existing.union(ShardContexts.of(parcel.shard(), CausalContext.of(parcel.dot())));
            room -= parcel.delta().length();
            if (room >= 0) parcels.add(parcel);
        }

        ShardRequest.Found found() {
            return new ShardRequest.Found(room < 0 ? List.of() : parcels, room < 0, existing);
        }
    }
}
