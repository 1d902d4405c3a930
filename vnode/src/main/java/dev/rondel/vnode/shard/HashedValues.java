package dev.rondel.vnode.shard;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.StoredObject;
import dev.rondel.vnode.WriteOptions;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.call.Codec;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.protocol.FailedException;
import dev.rondel.vnode.protocol.Replicas;
import dev.rondel.vnode.protocol.Tokens;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads and updates values whose placement is hashed. A request that touches one shard goes the way of any colocated
 * value's; one that touches more is a {@link Cut} or a {@link SpanningUpdate}. The methods check a request, and return
 * the work that starts it.
 */
public final class HashedValues {
    private static final int CHANNEL = 3;
    private static final long PAUSE_MILLIS = 50;
    private static final long COURIER_MILLIS = 500;

    private final Sharding sharding;
    private final Lanes lanes;
    private final Deque<Runnable> paused = new ArrayDeque<>();

    /** Subscribes to the cluster, so it must be made before that starts. */
    public HashedValues(Replicas replicas) {
        Site site = replicas.site();
        ShardServer server = new ShardServer(replicas);
        sharding = new Sharding(
                site, replicas, new Calls<>(site, CHANNEL, ShardRequest::decode, partition -> server), paused::add);
        lanes = new Lanes(site.loop());
        Courier courier = new Courier(sharding);
        replicas.values().onStore(courier::list);
        site.loop().every(COURIER_MILLIS, courier::tick);
        site.loop().every(PAUSE_MILLIS, () -> {
            server.closeIdleViews();
            for (int left = paused.size(); left > 0; left--) paused.pop().run();
        });
    }

    public Runnable get(ValueId parent, ReadOptions options, Reply<StoredObject> reply) {
        return fetch(
                parent,
                ShardKeys.kindOf(parent.props()),
                Selection.NOTHING,
                options,
                Reply.of(page -> reply.ok(new StoredObject(page.context(), List.of(), page.found())), reply::failed));
    }

    public Runnable fetch(ValueId parent, Kind kind, Selection selection, ReadOptions options, Reply<Page> reply) {
        checkKind(parent, kind);
        return new HashedFetch(
                sharding,
                parent,
                Tokens.opened(selection),
                // Shards are stored by reference, and read in batches.
                options.upTo(ReadOptions.ANY_SIZE),
                ShardContexts.ofToken(options.atLeast()),
                reply)::start;
    }

    public Runnable update(
            ValueId parent,
            Kind kind,
            Operation operation,
            @Nullable Bytes context,
            WriteOptions options,
            Reply<Bytes> reply) {
        checkKind(parent, kind);
        ShardContexts seen = ShardContexts.ofToken(context);
        Map<Integer, Update> parts = new LinkedHashMap<>();
        new Dealing(parent.props().shards()).split(operation).forEach((shard, part) -> {
            // Such a remove would take nothing away, and yet succeed.
            if (context != null && !seen.speaksOf(shard) && Steps.any(part, Steps::removes)) {
                throw new FailedException(
                        Failure.of(
                                Failure.Reason.REFUSED,
                                "the context is from a request for other parts of this hashed value; read what is to be removed, and use the context of that read"));
            }
            parts.put(shard, new Update(kind, part, context == null ? null : seen.in(shard)));
        });
        Reply<ShardContexts> written =
                Reply.of(contexts -> reply.ok(requireNonNull(contexts.toToken())), reply::failed);
        if (parts.size() > 1) return () -> span(parent, parts, options, written);
        return () -> parts.forEach((shard, part) -> sharding.replicas()
                .update(
                        sharding.shard(parent, shard),
                        part,
                        options,
                        Reply.of(stored -> written.ok(ShardContexts.of(shard, stored)), reply::failed)));
    }

    private void span(ValueId parent, Map<Integer, Update> parts, WriteOptions options, Reply<ShardContexts> reply) {
        long deadline = sharding.now() + options.timeoutMillis();
        // It may wait behind an update with a later deadline.
        Reply<ShardContexts> timely =
                sharding.calls().expect(new Codec<>(ShardContexts::encode, ShardContexts::decode), deadline, reply);
        if (!lanes.enter(
                parent,
                deadline,
                lane -> new SpanningUpdate(sharding, parent, parts, options, deadline, lane, timely).start())) {
            timely.failed(Failure.of(Failure.Reason.OVERLOAD));
        }
    }

    private static void checkKind(ValueId parent, Kind kind) {
        if (kind == ShardKeys.kindOf(parent.props())) return;
        throw new FailedException(Failure.of(
                Failure.Reason.REFUSED,
                "a bucket with hashed placement holds only values of its datatype, "
                        + requireNonNull(parent.props().dataType()).word()));
    }
}
