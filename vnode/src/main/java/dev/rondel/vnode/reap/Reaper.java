package dev.rondel.vnode.reap;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.HashTrees.KeyHash;
import dev.rondel.vnode.local.Hints;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.Values;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Removes tombstones, and drops whose dots will never come, in numbered rounds that the first member leads. Each step
 * goes to every member, and a key goes on only if all of them pass it.
 *
 * <ol>
 *   <li>Survey: members name keys that are due, with their hashes.
 *   <li>Fence: a member that holds exactly that state, or nothing, syncs and from then on takes no delta of the key from
 *       an earlier round. The hash was seen before the round began, so every delta that it covers is from one.
 *   <li>Confirm: the member still holds that, and has not repaired the key since. So there was a moment, between the two
 *       steps, at which no disk held anything else and no repair was under way. Repairs fetch what their source holds
 *       when asked, so no later one can bring anything older.
 *   <li>Reap: the member removes what it holds, unless that has been written since.
 * </ol>
 */
public final class Reaper {
    private static final int CHANNEL = 2;
    private static final long TICK_MILLIS = 50;
    private static final long PAUSE_MILLIS = 1_000;
    private static final int KEYS_PER_ROUND = 2_048;

    private final Site site;
    private final Sexton sexton;
    private final Calls<Sexton> calls;
    private long nextRoundAt;

    /** Subscribes to the cluster, so it must be made before that starts. */
    public Reaper(Site site, Values values, Hints hints) {
        this.site = site;
        sexton = new Sexton(site, values, hints);
        calls = new Calls<>(site, CHANNEL, ReapRequest::decode, partition -> sexton);
        site.loop().every(TICK_MILLIS, this::tick);
        site.loop().every(TICK_MILLIS, new Sifting(site, values, hints, calls)::tick);
    }

    private void tick() {
        if (site.loop().nowMillis() < nextRoundAt) return;
        ClusterState state = site.cluster().state();
        if (state.members().get(0).node().equals(site.self()) && sexton.isCalm(state.epoch())) new Round(state).start();
        else pause(PAUSE_MILLIS);
    }

    private void pause(long millis) {
        nextRoundAt = site.loop().nowMillis() + millis;
    }

    private final class Round {
        private final long epoch;
        private final List<NodeId> members;
        private final int keysPerMember;
        private long number;

        Round(ClusterState state) {
            epoch = state.epoch();
            members = state.members().stream().map(Member::node).toList();
            keysPerMember = 1 + KEYS_PER_ROUND / members.size();
        }

        void start() {
            nextRoundAt = Long.MAX_VALUE;
            askAll(new ReapRequest.Survey(epoch, keysPerMember), answers -> {
                Map<Bytes, KeyHash> due = new LinkedHashMap<>();
                for (List<KeyHash> keys : answers) keys.forEach(key -> due.putIfAbsent(key.key(), key));
                // Every member's answer has just shown its round.
                number = site.fence().round() + 1;
                step(
                        ReapRequest.Stage.FENCE,
                        List.copyOf(due.values()),
                        fenced -> step(ReapRequest.Stage.CONFIRM, fenced, this::reap));
            });
        }

        private void reap(List<KeyHash> confirmed) {
            boolean hasBacklog = confirmed.size() > keysPerMember / 2;
            step(ReapRequest.Stage.REAP, confirmed, reaped -> pause(hasBacklog ? 0 : PAUSE_MILLIS));
        }

        private void step(ReapRequest.Stage stage, List<KeyHash> keys, Consumer<List<KeyHash>> next) {
            if (keys.isEmpty()) pause(PAUSE_MILLIS);
            else
                askAll(new ReapRequest.Step(stage, epoch, number, keys), answers -> {
                    Set<KeyHash> passed = new LinkedHashSet<>(keys);
                    for (List<KeyHash> answer : answers) passed.retainAll(new HashSet<>(answer));
                    next.accept(List.copyOf(passed));
                });
        }

        private void askAll(ReapRequest<List<KeyHash>> request, Consumer<Collection<List<KeyHash>>> next) {
            Gather.<NodeId, List<KeyHash>>all(
                    members,
                    (member, reply) -> calls.call(member, 0, request, reply),
                    Reply.of(answers -> next.accept(answers.values()), failure -> pause(PAUSE_MILLIS)));
        }
    }
}
