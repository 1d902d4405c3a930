package dev.rondel.vnode.shard;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.Annex;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Delta;
import dev.rondel.crdt.Draft;
import dev.rondel.crdt.Effect;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.WriteOptions;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.protocol.FailedException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * An update that touches several shards. Shards that it does not touch take no part.
 *
 * <ol>
 *   <li>Each part is drafted on a view of its shard. If any is refused, nothing has been written.
 *   <li>One shard, the home, stores its part with a {@link Parcel} of every part. That commits the update.
 *   <li>The other shards store theirs. If this node dies first, the home's {@link Courier} delivers them.
 * </ol>
 */
final class SpanningUpdate {
    private final Sharding sharding;
    private final ValueId parent;
    private final Map<Integer, Update> parts;
    private final WriteOptions options;
    private final long deadline;
    private final Lanes.Lane lane;
    private final Reply<ShardContexts> reply;

    SpanningUpdate(
            Sharding sharding,
            ValueId parent,
            Map<Integer, Update> parts,
            WriteOptions options,
            long deadline,
            Lanes.Lane lane,
            Reply<ShardContexts> reply) {
        this.sharding = sharding;
        this.parent = parent;
        this.parts = parts;
        this.options = options;
        this.deadline = deadline;
        this.lane = lane;
        this.reply = reply;
    }

    void start() {
        Failure impossible = sharding.now() >= deadline ? Failure.of(Failure.Reason.TIMEOUT) : null;
        for (int shard : parts.keySet()) {
            if (impossible == null) impossible = sharding.replicas().obstacle(sharding.shard(parent, shard), options);
        }
        if (impossible == null) rehearse();
        else fail(impossible);
    }

    private void rehearse() {
        Mark last = lane.mark();
        long nowMicros = sharding.site().loop().wallMicros();
        Map<Integer, Task<Task.Rehearsal>> tasks = new LinkedHashMap<>();
        parts.forEach((shard, part) -> tasks.put(shard, new Task.Rehearse(part, last.actor(), nowMicros)));
        ShardContexts ownDots = Mark.dotsOf(List.of(last), parts.keySet());
        // A view need not be fresher than the write is safe, and a silent replica must not hold up a write to fewer.
        int r = Math.max(1, Math.min(options.nVal() / 2 + 1, Math.max(options.w(), options.dw())));
        ReadOptions quorum =
                new ReadOptions(options.nVal(), r, 0, 0, true, false, options.sloppy(), options.timeoutMillis(), null);
        boolean atomic =
                parts.values().stream().anyMatch(part -> dependsOnState(part.operation(), part.context() != null));
        Cut.take(
                sharding,
                new Cut.Plan<>(parent, tasks, quorum, ownDots, atomic, deadline),
                Reply.of(this::commit, failure -> {
                    if (ownDots.isEmpty() || failure.reason() != Failure.Reason.UNAVAILABLE) fail(failure);
                    else {
                        lane.changeActor();
                        rehearse();
                    }
                }));
    }

    /** Whether what it leaves could differ between a shard that has its part of another update and one that has not. */
    private static boolean dependsOnState(Operation operation, boolean hasContext) {
        return Steps.any(operation, step -> step instanceof Operation.Assign || (!hasContext && Steps.removes(step)));
    }

    private void commit(Cut<Task.Rehearsal> cut) {
        Map<Integer, Task.Rehearsal> rehearsals = new LinkedHashMap<>();
        for (int shard : cut.shards()) rehearsals.put(shard, cut.result(shard));
        cut.close();
        Mark mark = lane.mark().next(parts.keySet());
        Map<Integer, Delta> deltas;
        try {
            deltas = deltasOf(rehearsals, mark);
        } catch (FailedException refusal) {
            fail(refusal.failure());
            return;
        }
        Map<Integer, Bytes> encoded = new LinkedHashMap<>();
        deltas.forEach((shard, delta) -> encoded.put(shard, delta.encode()));
        int home =
                List.copyOf(parts.keySet()).get(sharding.site().loop().random().nextInt(parts.size()));
        Delta own = requireNonNull(deltas.get(home));
        List<Effect> effects = new ArrayList<>(own.effects());
        encoded.forEach((shard, delta) -> effects.add(new Parcel(shard, delta).write()));
        encoded.remove(home);
        deliver(
                home,
                new Delta(own.dot(), effects).encode(),
                Reply.of(
                        context -> {
                            lane.advanceTo(mark);
                            spread(encoded, ShardContexts.of(home, context));
                        },
                        failure -> {
                            lane.changeActor();
                            fail(failure);
                        }));
    }

    private Map<Integer, Delta> deltasOf(Map<Integer, Task.Rehearsal> rehearsals, Mark mark) {
        Kind kind = ShardKeys.kindOf(parent.props());
        Map<Integer, Delta> deltas = new LinkedHashMap<>();
        List<Effect> ofAll = new ArrayList<>();
        rehearsals.forEach((shard, rehearsal) -> {
            if (rehearsal.refusal() != null) throw new FailedException(rehearsal.refusal());
            Delta drafted = Delta.decode(rehearsal.delta());
            // Every part starts by touching the top of the value, which a colocated update does once.
            ofAll.addAll(drafted.effects()
                    .subList(ofAll.isEmpty() ? 0 : 1, drafted.effects().size()));
            List<Effect> effects = new ArrayList<>();
            for (Effect effect : drafted.effects()) effects.add(Annex.confined(effect, kind));
            effects.add(mark.writeIn(shard));
            deltas.put(shard, new Delta(drafted.dot(), effects));
        });
        try {
            Draft.checkLimits(ofAll);
        } catch (RefusedException tooLarge) {
            throw new FailedException(Failure.of(tooLarge));
        }
        return deltas;
    }

    private void spread(Map<Integer, Bytes> deltas, ShardContexts ofHome) {
        Gather.<Integer, CausalContext>all(
                deltas.keySet(),
                (shard, stored) -> deliver(shard, requireNonNull(deltas.get(shard)), stored),
                Reply.of(
                        contexts -> {
                            lane.leave();
                            reply.ok(ofHome.union(new ShardContexts(new TreeMap<>(contexts))));
                        },
                        // These two would tell the client that nothing was applied.
                        failure -> fail(
                                failure.reason() == Failure.Reason.REFUSED
                                                || failure.reason() == Failure.Reason.OVERLOAD
                                        ? Failure.of(Failure.Reason.TIMEOUT)
                                        : failure)));
    }

    private void deliver(int shard, Bytes delta, Reply<CausalContext> stored) {
        WriteOptions rest = new WriteOptions(
                options.bucketNVal(),
                options.nVal(),
                options.w(),
                options.dw(),
                options.pw(),
                options.nodeConfirms(),
                options.sloppy(),
                Math.max(1, deadline - sharding.now()));
        sharding.replicas().deliver(sharding.shard(parent, shard), delta, rest, stored);
    }

    private void fail(Failure failure) {
        lane.leave();
        reply.failed(failure);
    }
}
