package dev.rondel.vnode.reap;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.storage.Batch;
import dev.rondel.storage.DamagedException;
import dev.rondel.storage.WriteRefusedException;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.local.Fence;
import dev.rondel.vnode.local.HashTrees.KeyHash;
import dev.rondel.vnode.local.Hints;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Remains;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.local.Values;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** One member's part in the rounds that {@link Reaper} leads. */
final class Sexton {
    /** How many listed keys a survey may pass over for each that it is asked for. */
    private static final int ROWS_PER_KEY = 4;

    private final Site site;
    private final Values values;
    private final Hints hints;
    private final Fence fence;

    /** Surveys go on from where the last ended, so that a key which cannot be reaped holds up no other. */
    private Bytes position = Bytes.EMPTY;

    Sexton(Site site, Values values, Hints hints) {
        this.site = site;
        this.values = values;
        this.hints = hints;
        fence = site.fence();
    }

    /** Whether every member is there and whole, and no data is on its way from this node or between owners. */
    boolean isCalm(long epoch) {
        return site.settings().deleteDelay() != null
                && site.cluster().isReady()
                && site.cluster().state().epoch() == epoch
                && site.isSettled()
                && !fence.isBehind()
                && !values.remains().isHeld()
                && hints.targets().isEmpty();
    }

    void survey(ReapRequest.Survey request, Reply<List<KeyHash>> reply) {
        if (isCalm(request.epoch())) attempt(() -> due(request.limit()), reply);
        else refuse(reply);
    }

    private List<KeyHash> due(int limit) {
        Duration delay = requireNonNull(site.settings().deleteDelay());
        long delayMicros = TimeUnit.MICROSECONDS.convert(delay);
        List<Remains.Listed> listed = values.remains().read(position, limit * ROWS_PER_KEY);
        List<KeyHash> due = new ArrayList<>();
        Batch overtaken = new Batch();
        int seen = 0;
        while (seen < listed.size() && due.size() < limit) {
            Remains.Listed each = listed.get(seen++);
            position = each.key().append(0);
            ValueId id = site.idOf(each.key());
            // A clock that has been set back must not keep a tombstone until it catches up.
            if (id == null || Math.abs(site.loop().wallMicros() - each.sinceMicros()) < delayMicros) continue;
            LocalValue value = values.open(id);
            if (hashOf(id) != 0 && (isTombstone(value) || value.summary().deferredDrops() > 0))
                due.add(new KeyHash(id.key(), hashOf(id)));
            else values.remains().strike(overtaken, id.key());
        }
        if (seen == listed.size() && seen < limit * ROWS_PER_KEY) position = Bytes.EMPTY;
        if (!overtaken.isEmpty()) site.store().write(overtaken);
        return due;
    }

    void step(ReapRequest.Step step, Reply<List<KeyHash>> reply) {
        if (step.stage() == ReapRequest.Stage.REAP) reap(step, reply);
        else if (!isCalm(step.epoch())) refuse(reply);
        else if (step.stage() == ReapRequest.Stage.CONFIRM) reply.ok(standing(step));
        else attempt(() -> shedLogs(step.keys()), Reply.of(agreed -> join(step, agreed, reply), reply::failed));
    }

    /** A replica that has reaped may catch up from one that has not, and must not be sent the deleted rows as deltas. */
    private List<KeyHash> shedLogs(List<KeyHash> keys) {
        List<KeyHash> agreed = keys.stream().filter(this::agrees).toList();
        for (KeyHash key : agreed) {
            ValueId id = idOf(key);
            if (id.props().dataType() == null) continue;
            LocalValue value = values.open(id);
            if (!value.isEmbedded() && isTombstone(value)) values.embed(value);
        }
        return agreed;
    }

    private void join(ReapRequest.Step step, List<KeyHash> agreed, Reply<List<KeyHash>> reply) {
        site.counts().add(Counts.Event.REAP_ROUNDS);
        fence.join(step.round(), agreed.stream().map(KeyHash::key).toList(), hasJoined -> {
            if (!hasJoined) refuse(reply);
            else
                site.store().whenSynced(isSynced -> {
                    if (isSynced) reply.ok(standing(step));
                    else refuse(reply);
                });
        });
    }

    /** What the round has shown stays true, so this step needs no calm. A key written since is simply left. */
    private void reap(ReapRequest.Step step, Reply<List<KeyHash>> reply) {
        fence.finish(step.round(), isDurable -> {
            if (isDurable) attempt(() -> remove(standing(step)), reply);
            else refuse(reply);
        });
    }

    private List<KeyHash> remove(List<KeyHash> keys) {
        for (KeyHash key : keys) {
            ValueId id = idOf(key);
            LocalValue value = values.open(id);
            if (hashOf(id) == 0) continue;
            Batch batch = new Batch();
            values.remains().strike(batch, id.key());
            if (isTombstone(value)) {
                values.remove(id, batch);
                site.counts().add(Counts.Event.TOMBSTONES_REAPED);
            } else if (value.summary().deferredDrops() > 0) values.forgetDeferredDrops(value, batch);
        }
        return keys;
    }

    private List<KeyHash> standing(ReapRequest.Step step) {
        return step.keys().stream()
                .filter(key -> fence.isUndisturbed(key.key(), step.round()) && agrees(key))
                .toList();
    }

    /** A member that holds nothing has nothing to bring back, whether it has reaped already or never had the key. */
    private boolean agrees(KeyHash key) {
        ValueId id = site.idOf(key.key());
        return id != null && (hashOf(id) == 0 || hashOf(id) == key.hash());
    }

    void vouch(ReapRequest.Vouch request, Reply<List<ReapRequest.Known>> reply) {
        if (!fence.mayVouch() || site.cluster().isFilling(site.self())) refuse(reply);
        else
            attempt(
                    () -> request.keys().stream()
                            .filter(key -> hashOf(idOf(key)) != key.hash())
                            .map(key -> new ReapRequest.Known(
                                    key.key(),
                                    values.openUndamaged(idOf(key)).summary().context()))
                            .toList(),
                    reply);
    }

    private boolean isTombstone(LocalValue value) {
        return Remains.holdsNothing(value.summary(), value.kernel().rows());
    }

    private ValueId idOf(KeyHash key) {
        return requireNonNull(site.idOf(key.key()));
    }

    private long hashOf(ValueId id) {
        return site.store().hash(id.partition(), id.key());
    }

    private <R> void attempt(Supplier<R> work, Reply<R> reply) {
        R result;
        try {
            result = work.get();
        } catch (DamagedException | WriteRefusedException problem) {
            reply.failed(Failure.of(Failure.Reason.UNAVAILABLE, site.self() + ": " + problem.getMessage()));
            return;
        }
        reply.ok(result);
    }

    private void refuse(Reply<?> reply) {
        reply.failed(Failure.of(Failure.Reason.REFUSED, site.self() + " cannot take part now"));
    }
}
