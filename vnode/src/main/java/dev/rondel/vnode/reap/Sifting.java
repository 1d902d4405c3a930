package dev.rondel.vnode.reap;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Delta;
import dev.rondel.crdt.Draft;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.storage.Batch;
import dev.rondel.storage.DamagedException;
import dev.rondel.storage.WriteRefusedException;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.HashTrees.KeyHash;
import dev.rondel.vnode.local.Hints;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Remains;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.local.Values;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rids a disk that was restored from an old copy of what has since been deleted and reaped. No member held a hint in
 * the round that the disk missed, so a key's other primaries know every update on it that still counts. A key for which
 * no whole primary can speak is kept, and so is what this node has been sent by clients since it started.
 *
 * <p>A disk that started with damage is sifted too, but it may hold writes from after the last round. So it gives up
 * only what it owes to nobody and all the other primaries lack.
 */
final class Sifting {
    private static final Logger LOG = LoggerFactory.getLogger(Sifting.class);
    private static final int KEYS_PER_STEP = 512;

    private final Site site;
    private final Values values;
    private final Hints hints;
    private final Calls<Sexton> calls;
    private final Deque<KeyHash> keys = new ArrayDeque<>();
    private int nextPartition;
    private boolean isAsking;

    Sifting(Site site, Values values, Hints hints, Calls<Sexton> calls) {
        this.site = site;
        this.values = values;
        this.hints = hints;
        this.calls = calls;
    }

    void tick() {
        if (isAsking || !site.fence().isBehind()) return;
        if (!keys.isEmpty()) ask();
        else if (nextPartition < site.cluster().state().ring().size()) list();
        else {
            nextPartition = 0;
            site.fence().sifted();
            LOG.info("The data has been sifted, and this node serves its values again");
        }
    }

    private void list() {
        if (nextPartition == 0)
            LOG.warn(
                    "The data is damaged, or older than the last reaping. It is withheld until it has been checked for deleted keys");
        site.store().forEachObject(nextPartition++, (key, hash) -> {
            ValueId id = site.idOf(key);
            if (id != null && Remains.areEverReaped(id)) keys.add(new KeyHash(key, hash));
        });
        site.loop().execute(this::tick);
    }

    private void ask() {
        List<KeyHash> some = Stream.generate(keys::pop)
                .limit(Math.min(keys.size(), KEYS_PER_STEP))
                .toList();
        Map<NodeId, List<KeyHash>> questions = new TreeMap<>();
        for (KeyHash key : some) {
            for (NodeId witness : witnesses(key))
                questions.computeIfAbsent(witness, _ -> new ArrayList<>()).add(key);
        }
        Set<NodeId> silent = new HashSet<>();
        isAsking = true;
        Gather.<NodeId, List<ReapRequest.Known>>some(
                questions.keySet(),
                (witness, reply) -> calls.call(
                        witness,
                        0,
                        new ReapRequest.Vouch(requireNonNull(questions.get(witness))),
                        Reply.of(reply::ok, failure -> {
                            if (failure.reason() != Failure.Reason.REFUSED) silent.add(witness);
                            reply.failed(failure);
                        })),
                (answers, failure) -> {
                    int before = keys.size();
                    judge(some, questions, answers, silent);
                    isAsking = false;
                    if (keys.size() == before) site.loop().execute(this::tick);
                });
    }

    /** Keys that must wait for a silent witness, or for the disk, go back in the queue. */
    private void judge(
            List<KeyHash> asked,
            Map<NodeId, List<KeyHash>> questions,
            Map<NodeId, List<ReapRequest.Known>> answers,
            Set<NodeId> silent) {
        Map<Bytes, CausalContext> known = new HashMap<>();
        Set<Bytes> heldAlike = new HashSet<>();
        answers.forEach((witness, differing) -> {
            Set<Bytes> alike = new HashSet<>();
            for (KeyHash key : requireNonNull(questions.get(witness))) alike.add(key.key());
            for (ReapRequest.Known each : differing) {
                alike.remove(each.key());
                known.merge(each.key(), each.context(), CausalContext::union);
            }
            heldAlike.addAll(alike);
        });
        for (KeyHash key : asked) {
            if (heldAlike.contains(key.key())) continue;
            CausalContext context = known.get(key.key());
            try {
                if (context != null && (site.fence().isOldCopy() || isUncontested(key, answers.keySet())))
                    sift(idOf(key), context);
                else if (witnesses(key).stream().anyMatch(silent::contains)) keys.add(key);
            } catch (WriteRefusedException refusal) {
                keys.add(key);
            } catch (DamagedException damage) {
                values.discard(idOf(key), damage);
            } catch (RefusedException tooLarge) {
                LOG.warn("Kept {} whole, as it has new writes: {}", key.key(), tooLarge.getMessage());
            }
        }
    }

    private boolean isUncontested(KeyHash key, Set<NodeId> answered) {
        return !hints.isOwed(key.key())
                && site.primaries(idOf(key)).stream()
                        .allMatch(node -> node.equals(site.self()) || answered.contains(node));
    }

    private void sift(ValueId id, CausalContext known) {
        LocalValue value = values.open(id);
        CausalContext held = value.summary().context();
        CausalContext reaped = held.minus(known).only(actor -> !site.fence().isUnheard(actor));
        if (reaped.isEmpty()) return;
        if (held.only(site.fence()::isUnheard).isEmpty()) {
            values.remove(id, new Batch());
            return;
        }
        // New writes lie among the deleted ones, which must therefore be deleted again.
        Update clear =
                new Update(id.props().dataType() == null ? Kind.OBJECT : Kind.MAP, new Operation.Clear(), reaped);
        Delta delta = Draft.apply(
                value.kernel(),
                values.authors().actorFor(value),
                clear,
                site.loop().wallMicros(),
                id.props().hllPrecision());
        Batch batch = new Batch();
        hints.add(batch, id.key(), site.keepers(id));
        values.commit(value, delta.encode(), batch);
        if (!value.isEmbedded()) values.forgetLog(values.open(id));
    }

    private List<NodeId> witnesses(KeyHash key) {
        return site.primaries(idOf(key)).stream()
                .filter(node ->
                        !node.equals(site.self()) && site.cluster().state().member(node) != null)
                .filter(node -> !site.isAddedByResize(node, idOf(key)))
                .toList();
    }

    private ValueId idOf(KeyHash key) {
        return requireNonNull(site.idOf(key.key()));
    }
}
