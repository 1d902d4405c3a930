package dev.rondel.vnode.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.storage.Batch;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Database;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.local.Copy;
import dev.rondel.vnode.local.Hints;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Delivers hints, with no traffic needed to start it. A hint goes only once its target has durably caught up, and a
 * node that is no keeper of the key drops its copy with the last hint.
 */
final class Handoff {
    static final long TICK_MILLIS = 20;

    private static final int KEYS_PER_ROUND = 128;

    /** A node that served this many requests during a round is busy: it then starts one smaller round a tick. */
    private static final int BUSY_REQUESTS = 32;

    /** Times the transfer limit, so that an operator can give handoff more of a busy node. */
    private static final int KEYS_PER_BUSY_ROUND = 12;

    private static final long RETRY_MILLIS = 500;

    /** The pass through one target's hints. It goes on from where it is, so a key that fails holds up no other. */
    private static final class Pass {
        Bytes position = Bytes.EMPTY;
        int inFlight;
        long notBefore;
        long requestsBeforeRound;

        @Nullable
        String problem;
    }

    private final Parts parts;
    private final Site site;
    private final Hints hints;
    private final Map<NodeId, Pass> passes = new HashMap<>();
    private boolean isBusy;

    Handoff(Parts parts) {
        this.parts = parts;
        this.site = parts.site();
        this.hints = parts.hints();
    }

    void tick() {
        List<NodeId> targets = new ArrayList<>(hints.targets());
        // In a random order, so that under the transfer limit no target waits for ever.
        for (int left = targets.size(); left > 0; left--) {
            boolean hasStarted = round(targets.remove(site.loop().random().nextInt(left)));
            if (hasStarted && isBusy) return;
        }
    }

    List<Database.Transfer> transfers(Predicate<NodeId> isNewOwner, int mostKeysCounted) {
        List<Database.Transfer> transfers = new ArrayList<>();
        for (NodeId target : hints.targets()) {
            int keys = hints.read(target, Bytes.EMPTY, mostKeysCounted).size();
            String obstacle = obstacle(target);
            String type = isNewOwner.test(target) ? "ownership" : "hinted";
            if (keys > 0)
                transfers.add(
                        new Database.Transfer(type, target, keys, obstacle != null ? obstacle : pass(target).problem));
        }
        return transfers;
    }

    private Pass pass(NodeId target) {
        return passes.computeIfAbsent(target, _ -> new Pass());
    }

    private @Nullable String obstacle(NodeId target) {
        // Hints for a node that has left need nothing from it: they are passed on to the key's keepers.
        if (site.cluster().state().member(target) == null) return null;
        if (!site.cluster().isReachable(target)) return target + " to become reachable";
        if (!site.cluster().hasRoom(target)) return "room on the link to " + target;
        long running =
                passes.values().stream().filter(pass -> pass.inFlight > 0).count();
        return pass(target).inFlight == 0 && running >= site.cluster().transferLimit()
                ? "a turn under the transfer limit"
                : null;
    }

    /** Says whether it started one. */
    private boolean round(NodeId target) {
        Pass pass = pass(target);
        if (pass.inFlight > 0 || site.loop().nowMillis() < pass.notBefore || obstacle(target) != null) return false;
        List<Hints.Hint> round = hints.read(target, pass.position, keysForRound());
        pass.requestsBeforeRound = requests();
        pass.position = round.isEmpty() ? Bytes.EMPTY : round.getLast().key().append(0);
        pass.problem = null;
        pass.inFlight = round.size();
        for (Hints.Hint hint : round) {
            deliver(hint, Reply.of(done -> settle(target), failure -> {
                pass.problem = "a retry after "
                        + (failure.message().isEmpty()
                                ? failure.reason().name().toLowerCase(Locale.ROOT)
                                : failure.message());
                pass.notBefore = site.loop().nowMillis() + RETRY_MILLIS;
                settle(target);
            }));
        }
        return !round.isEmpty();
    }

    private int keysForRound() {
        return isBusy
                ? Math.clamp((long) KEYS_PER_BUSY_ROUND * site.cluster().transferLimit(), 1, KEYS_PER_ROUND)
                : KEYS_PER_ROUND;
    }

    private long requests() {
        return site.counts().total(Counts.Event.VNODE_PUTS) + site.counts().total(Counts.Event.VNODE_GETS);
    }

    private void settle(NodeId target) {
        Pass pass = pass(target);
        if (--pass.inFlight > 0) return;
        isBusy = requests() - pass.requestsBeforeRound >= BUSY_REQUESTS;
        if (!isBusy) site.loop().execute(() -> round(target));
    }

    private void deliver(Hints.Hint hint, Reply<Done> reply) {
        ValueId id = site.idOf(hint.key());
        if (id == null) {
            reply.failed(Failure.of(Failure.Reason.UNKNOWN_TYPE));
        } else if (!site.keepers(id).contains(hint.target())) {
            parts.attempt(id, () -> redirect(id, hint), reply);
        } else {
            parts.attempt(
                    id,
                    // Several nodes may owe the target this key. It asks for the rows only if it lacks them.
                    () -> parts.values().open(id).copy().withoutRows(),
                    Reply.of(copy -> offer(id, hint, copy, reply), reply::failed));
        }
    }

    private void offer(ValueId id, Hints.Hint hint, Copy copy, Reply<Done> reply) {
        parts.calls()
                .call(
                        hint.target(),
                        id.partition(),
                        new Request.Offer(id.key(), site.self(), true, copy),
                        Reply.of(done -> parts.attempt(id, () -> delivered(id, hint, copy), reply), reply::failed));
    }

    private Done redirect(ValueId id, Hints.Hint hint) {
        Batch batch = new Batch();
        hints.remove(batch, hint);
        hints.add(batch, id.key(), site.keepers(id));
        site.store().write(batch);
        return Done.DONE;
    }

    private Done delivered(ValueId id, Hints.Hint hint, Copy sent) {
        if (!hints.isCurrent(hint)) return Done.DONE;
        if (!site.keepers(id).contains(hint.target())) return redirect(id, hint);
        Batch batch = new Batch();
        hints.remove(batch, hint);
        if (site.isKeeper(id) || hints.hasOthers(hint)) site.store().write(batch);
        // A copy that has changed since it was sent keeps its hint, as the change has yet to be delivered.
        else if (parts.values().open(id).summary().hash() == sent.summary().hash())
            parts.values().remove(id, batch);
        site.counts().add(Counts.Event.HINTS_DELIVERED);
        return Done.DONE;
    }
}
