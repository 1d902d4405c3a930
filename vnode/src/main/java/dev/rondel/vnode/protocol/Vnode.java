package dev.rondel.vnode.protocol;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Delta;
import dev.rondel.crdt.RowStream;
import dev.rondel.crdt.Traversal;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.RawRow;
import dev.rondel.storage.Batch;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.Copy;
import dev.rondel.vnode.local.DeltaLog;
import dev.rondel.vnode.local.HashTrees;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.local.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/** One node's copy of one partition. It handles one {@link Request} at a time, from its mailbox. */
final class Vnode {
    private static final int PAGE_BYTES = 256 << 10;

    private final int partition;
    private final Parts parts;
    private final Site site;
    private final Values values;
    private final Map<Bytes, CatchUp> catchUps = new HashMap<>();

    Vnode(int partition, Parts parts) {
        this.partition = partition;
        this.parts = parts;
        site = parts.site();
        values = parts.values();
    }

    void coordinate(Request.Coordinate request, Reply<CausalContext> reply) {
        site.counts().add(Counts.Event.VNODE_PUTS);
        long deadline = site.loop().nowMillis() + request.options().timeoutMillis();
        Reply<Write> stored = Reply.of(write -> write.replicate(reply), reply::failed);
        parts.loans().whenFree(request.key(), hasLapsed -> {
            if (hasLapsed && site.loop().nowMillis() >= deadline) reply.failed(Failure.of(Failure.Reason.TIMEOUT));
            else serve(request.key(), id -> Write.applyLocally(parts, id, request), stored);
        });
    }

    void draft(Request.Draft request, Reply<Answers.Drafts> reply) {
        parts.loans().whenFree(request.key(), hasLapsed -> {
            // Lending to askers who have gone would hold the key up again, once for each. Those who have not ask anew.
            if (hasLapsed) reply.ok(new Answers.Drafts(0, List.of()));
            else serve(request.key(), id -> new Drafting(parts, id).lend(request.updates()), reply);
        });
    }

    /** Stores the deltas in order, and none after one that fails. It succeeds only if all are replicated. */
    void deliver(Request.Deliver request, Reply<CausalContext> reply) {
        List<Write> writes = new ArrayList<>();
        List<Failure> failures = new ArrayList<>();
        for (Bytes delta : request.deltas()) {
            site.counts().add(Counts.Event.VNODE_PUTS);
            serve(
                    request.key(),
                    id -> Write.applyLocally(parts, id, request, delta),
                    Reply.of(writes::add, failures::add));
            if (!failures.isEmpty()) break;
        }
        if (writes.isEmpty()) {
            reply.failed(failures.getFirst());
            return;
        }
        Gather.<Write, CausalContext>some(writes, Write::replicate, (contexts, shortfall) -> {
            if (shortfall != null) reply.failed(shortfall);
            else if (!failures.isEmpty()) reply.failed(Failure.of(Failure.Reason.TIMEOUT));
            else reply.ok(requireNonNull(contexts.get(writes.getLast())));
        });
        if (failures.isEmpty()) parts.loans().stored(request.key());
    }

    void replicate(Request.Replicate request, Reply<Done> reply) {
        site.counts().add(Counts.Event.VNODE_PUTS);
        serve(request.key(), id -> store(id, request), onceDurable(reply));
    }

    private ValueId store(ValueId id, Request.Replicate request) {
        parts.shedIfDiskLags();
        parts.checkFence(id, request.round());
        // A sender with an older ring may have left out a new keeper, whose transfer is already past this key.
        boolean isRingStale = request.ringVersion() != site.ringVersion();
        boolean isStray = request.owedTo().isEmpty() && !site.isKeeper(id);
        Batch batch = new Batch();
        parts.hints().add(batch, id.key(), isRingStale || isStray ? site.keepers(id) : request.owedTo());
        LocalValue value = values.open(id);
        if (value.kernel().apply(Delta.decode(request.delta()))) values.commit(value, request.delta(), batch);
        else if (!batch.isEmpty()) site.store().write(batch);
        return id;
    }

    private Reply<ValueId> onceDurable(Reply<Done> reply) {
        return Reply.of(id -> parts.whenDurable(id, reply), reply::failed);
    }

    void probe(Request.Probe request, Reply<Optional<Copy>> reply) {
        if (!request.isRepair()) site.counts().add(Counts.Event.VNODE_GETS);
        if (request.knownHash() != Request.Probe.UNKNOWN
                && request.knownHash() == site.store().hash(partition, request.key())) {
            reply.ok(Optional.empty());
            return;
        }
        serve(
                request.key(),
                id -> {
                    int bytes = request.maxBytes() == ReadOptions.ANY_SIZE
                            ? 0
                            : site.store().size(partition, request.key());
                    if (bytes > request.maxBytes())
                        throw new FailedException(Failure.of(Failure.Reason.TOO_LARGE, request.maxBytes(), bytes));
                    Copy copy = values.openUndamaged(id).copy();
                    return Optional.of(request.isRepair() ? copy.withoutRows() : copy);
                },
                reply);
    }

    void offer(Request.Offer offer, Reply<Done> reply) {
        Reply<Done> caughtUp = offer.durably()
                ? Reply.of(done -> serve(offer.key(), id -> id, onceDurable(reply)), reply::failed)
                : reply;
        serve(
                offer.key(),
                id -> id,
                Reply.of(
                        id -> catchUps.computeIfAbsent(
                                        id.key(), key -> new CatchUp(parts, id, () -> catchUps.remove(key)))
                                .add(offer, caughtUp),
                        reply::failed));
    }

    void want(Request.Want request, Reply<Answers.Missing> reply) {
        serve(
                request.key(),
                id -> {
                    LocalValue value = values.openUndamaged(id);
                    if (value.isEmbedded()) return new Answers.Missing(List.of(), 0, Optional.of(value.copy()));
                    OptionalLong from = request.from() == Request.Want.SEARCH
                            ? value.log().positionOf(request.dots())
                            : OptionalLong.of(request.from());
                    if (from.isEmpty()) return Answers.Missing.NOT_KEPT;
                    DeltaLog.Run run = value.log().read(from.getAsLong(), request.dots()::contains, PAGE_BYTES);
                    return new Answers.Missing(run.deltas(), run.next(), Optional.empty());
                },
                reply);
    }

    void export(Request.Export request, Reply<Answers.Rows> reply) {
        serve(
                request.key(),
                id -> {
                    if (request.session() != Sessions.NONE)
                        return parts.sessions().resume(request.session(), Answers.Rows.class);
                    LocalValue value = values.openUndamaged(id);
                    return parts.sessions().start(site.store().snapshot(), snapshot -> {
                        RowStream rows = new RowStream(value.rowsIn(snapshot), value.summary());
                        return new Sessions.Reader<>(rows::isDone, session -> {
                            List<RawRow> page = rows.next(PAGE_BYTES);
                            return new Answers.Rows(
                                    rows.summary().context(), page, rows.isDone() ? Sessions.NONE : session);
                        });
                    });
                },
                reply);
    }

    void select(Request.Select request, Reply<Answers.Elements> reply) {
        serve(
                request.key(),
                id -> {
                    LocalValue value = values.openUndamaged(id);
                    CausalContext context = value.summary().context();
                    if (!context.covers(request.atLeast()))
                        throw FailedException.unavailable(site.self() + " no longer holds the value");
                    return parts.sessions().start(site.store().snapshot(), snapshot -> {
                        Traversal traversal =
                                new Traversal(value.rowsIn(snapshot), request.kind(), request.selection());
                        return new Sessions.Reader<>(
                                traversal::isDone, session -> Answers.Elements.next(traversal, context, session));
                    });
                },
                reply);
    }

    void selectMore(Request.SelectMore request, Reply<Answers.Elements> reply) {
        serve(request.key(), id -> parts.sessions().resume(request.session(), Answers.Elements.class), reply);
    }

    void close(Request.Close request, Reply<Done> reply) {
        parts.sessions().close(request.session());
        reply.ok(Done.DONE);
    }

    void hashes(Request.Hashes request, Reply<List<Long>> reply) {
        List<Long> hashes = parts.trees().hashes(partition, request.minNVal(), request.branches());
        reply.ok(HashTrees.sum(hashes) == request.knownSum() ? List.of() : hashes);
    }

    void keys(Request.Keys request, Reply<List<HashTrees.KeyHash>> reply) {
        reply.ok(parts.trees().keys(partition, request.minNVal(), request.leaves()));
    }

    private <R> void serve(Bytes key, Function<ValueId, R> work, Reply<R> reply) {
        parts.serve(key, work, reply);
    }
}
