package dev.rondel.vnode.shard;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.protocol.Replicas;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Views of several shards of one value that together show all of each spanning update or none of it, and the result of
 * a task on each.
 *
 * <p>Each view is opened on a replica that includes a read quorum. If the {@link Mark}s in some call for dots that
 * others lack, the {@link Parcel}s of those dots are laid over the views that are behind. The views do not move
 * meanwhile, and a parcel calls for nothing that the mark which led to it did not, so further writes cannot prolong
 * this. Only if a parcel is gone, because its shard has it by now, are new views opened; or if the parcels are too
 * large to send to every reader, once they have been delivered.
 */
final class Cut<R> {
    private static final Logger LOG = LoggerFactory.getLogger(Cut.class);
    private static final int MAX_ATTEMPTS = 12;
    private static final int MAX_FAILURES = 3;
    private static final int ATTEMPTS_WITHOUT_PAUSE = 3;
    private static final long SEARCH_MILLIS = 1_000;

    /**
     * What to read.
     *
     * @param atomic false if the tasks' results are right whatever parts of other updates their views show
     */
    record Plan<R>(
            ValueId parent,
            Map<Integer, Task<R>> tasks,
            ReadOptions options,
            ShardContexts atLeast,
            boolean atomic,
            long deadline) {}

    private final Sharding sharding;
    private final Plan<R> plan;
    private final Reply<Cut<R>> reply;
    private final Map<Integer, NodeId> nodes = new TreeMap<>();
    private final SortedMap<Integer, ShardRequest.Seen<R>> views = new TreeMap<>();
    private ShardContexts atLeast;
    /** The dots that no member knew of at the last search. */
    private ShardContexts unknown = ShardContexts.NONE;

    /** Why {@link #atLeast} holds more than the plan's, while it does. */
    private @Nullable Failure lack;
    /** Whether those further dots are in parcels that cannot be laid over. */
    private boolean awaitsDelivery;

    private int attempts;
    private int failures;

    private Cut(Sharding sharding, Plan<R> plan, Reply<Cut<R>> reply) {
        this.sharding = sharding;
        this.plan = plan;
        this.reply = reply;
        atLeast = plan.atLeast;
    }

    /** The cut that is given must be closed. */
    static <R> void take(Sharding sharding, Plan<R> plan, Reply<Cut<R>> reply) {
        new Cut<>(sharding, plan, reply).attempt();
    }

    Set<Integer> shards() {
        return plan.tasks.keySet();
    }

    R result(int shard) {
        return view(shard).result();
    }

    ShardContexts context() {
        SortedMap<Integer, CausalContext> contexts = new TreeMap<>();
        views.forEach((shard, view) -> contexts.put(shard, view.context()));
        return new ShardContexts(contexts);
    }

    void more(int shard, int maxBytes, Reply<Task.Slice> slice) {
        ValueId id = id(shard);
        sharding.calls()
                .call(
                        node(shard),
                        id.partition(),
                        new ShardRequest.More(id.key(), view(shard).session(), maxBytes),
                        slice);
    }

    void close() {
        Map<NodeId, List<Long>> sessions = new TreeMap<>();
        views.forEach((shard, view) ->
                sessions.computeIfAbsent(node(shard), node -> new ArrayList<>()).add(view.session()));
        sessions.forEach(
                (node, open) -> sharding.calls().tell(node, plan.parent.partition(), new ShardRequest.Close(open)));
        views.clear();
    }

    /** The views are opened only once every replica is ready, so that they are as close in time as can be. */
    private void attempt() {
        attempts++;
        findReaders();
    }

    private void findReaders() {
        Gather.<Integer, Replicas.Reader>all(
                shards(),
                (shard, reader) ->
                        sharding.replicas().reader(id(shard), plan.options, atLeast.in(shard), plan.deadline, reader),
                Reply.of(this::open, this::failed));
    }

    private void open(Map<Integer, Replicas.Reader> readers) {
        awaitsDelivery = false;
        readers.forEach((shard, reader) -> nodes.put(shard, reader.node()));
        Gather.<Integer, Done>all(
                shards(),
                (shard, done) -> look(
                        shard,
                        ShardServer.NO_SESSION,
                        requireNonNull(readers.get(shard)).includes(),
                        List.of(),
                        done),
                Reply.of(all -> check(), this::failed));
    }

    private void look(int shard, long session, CausalContext includes, List<Bytes> deltas, Reply<Done> done) {
        ValueId id = id(shard);
        ShardRequest.Look<R> look =
                new ShardRequest.Look<>(id.key(), session, includes, deltas, requireNonNull(plan.tasks.get(shard)));
        sharding.calls()
                .call(
                        node(shard),
                        id.partition(),
                        look,
                        plan.deadline,
                        Reply.of(
                                seen -> {
                                    views.put(shard, seen);
                                    done.ok(Done.DONE);
                                },
                                done::failed));
    }

    private void check() {
        List<Mark> marks =
                views.values().stream().flatMap(view -> view.marks().stream()).toList();
        ShardContexts lacking = plan.atomic ? Mark.dotsOf(marks, shards()).minus(context()) : ShardContexts.NONE;
        if (lacking.isEmpty()) {
            reply.ok(this);
            return;
        }
        boolean everywhere = attempts > 1;
        Set<NodeId> asked = new TreeSet<>(nodes.values());
        if (everywhere) for (Member member : sharding.site().cluster().state().members()) asked.add(member.node());
        ShardRequest.Search search = new ShardRequest.Search(plan.parent.key(), lacking);
        long deadline = Math.min(plan.deadline, sharding.now() + SEARCH_MILLIS);
        Gather.<NodeId, ShardRequest.Found>some(
                asked,
                (node, found) -> sharding.calls().call(node, plan.parent.partition(), search, deadline, found),
                (found, failure) -> mend(lacking, found.values(), everywhere && failure == null));
    }

    private void mend(ShardContexts lacking, Collection<ShardRequest.Found> answers, boolean allMembersAnswered) {
        Map<Integer, List<Bytes>> deltas = new TreeMap<>();
        ShardContexts left = lacking;
        ShardContexts existing = ShardContexts.NONE;
        for (ShardRequest.Found found : answers) {
            existing = existing.union(found.existing());
            for (Parcel parcel : found.parcels()) {
                if (!left.in(parcel.shard()).contains(parcel.dot())) continue;
                left = left.minus(ShardContexts.of(parcel.shard(), CausalContext.of(parcel.dot())));
                deltas.computeIfAbsent(parcel.shard(), shard -> new ArrayList<>())
                        .add(parcel.delta());
            }
        }
        // Dots that every copy of was lost must not make the rest of the value unreadable for good. One search
        // could miss dots on their way from one node to another.
        ShardContexts unknownBefore = unknown;
        unknown = allMembersAnswered ? left.minus(existing) : ShardContexts.NONE;
        ShardContexts lost = unknown.intersection(unknownBefore);
        if (!left.minus(lost).isEmpty()) {
            atLeast = plan.atLeast.union(left.intersection(existing));
            awaitsDelivery = answers.stream().anyMatch(ShardRequest.Found::isTooLarge);
            lack = Failure.of(
                    Failure.Reason.UNAVAILABLE,
                    "no reachable replica of shards %s has its part of an update that other shards show"
                            .formatted(left.byShard().keySet()));
            retry(lack);
            return;
        }
        if (!lost.isEmpty()) LOG.debug("Reading {} without updates that no member holds: {}", plan.parent.key(), lost);
        Gather.<Integer, Done>all(
                deltas.keySet(),
                (shard, done) -> look(
                        shard, view(shard).session(), CausalContext.EMPTY, requireNonNull(deltas.get(shard)), done),
                Reply.of(all -> reply.ok(this), this::failed));
    }

    private void failed(Failure failure) {
        boolean isUnavailable = failure.reason() == Failure.Reason.UNAVAILABLE;
        if (awaitsDelivery && isUnavailable && sharding.now() < plan.deadline) {
            sharding.pause().execute(this::findReaders);
            return;
        }
        Failure cause = isUnavailable && lack != null ? lack : failure;
        // The dots that the last attempt added may exist only as parcels, or on a node that no read asks.
        atLeast = plan.atLeast;
        lack = null;
        awaitsDelivery = false;
        if (failure.reason() == Failure.Reason.REFUSED || ++failures >= MAX_FAILURES) attempts = MAX_ATTEMPTS;
        retry(cause);
    }

    private void retry(Failure failure) {
        close();
        if (attempts >= MAX_ATTEMPTS || sharding.now() >= plan.deadline) reply.failed(failure);
        else if (attempts < ATTEMPTS_WITHOUT_PAUSE) attempt();
        else sharding.pause().execute(this::attempt);
    }

    private ValueId id(int shard) {
        return sharding.shard(plan.parent, shard);
    }

    private NodeId node(int shard) {
        return requireNonNull(nodes.get(shard));
    }

    private ShardRequest.Seen<R> view(int shard) {
        return requireNonNull(views.get(shard));
    }
}
