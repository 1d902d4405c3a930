package dev.rondel.txn.protocol;

import dev.rondel.ring.ClusterState;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.Site;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** The pieces of one node that its coordinators and its upkeep share. */
final class Parts {
    private static final int CHANNEL = 16;

    /** One replica serves all of a node's partitions, so that a round needs one message for each node. */
    private static final int MAILBOX = 0;

    final Site site;
    final Replica replica;
    final Timers timers;

    /** The bytes of the answers that unfinished rounds hold. */
    long heldByRounds;

    private final Calls<Replica> calls;
    private final Map<NodeId, List<Ask.Ending>> unannounced = new LinkedHashMap<>();
    private ClusterState retentionAt;
    private Retention retention;

    Parts(Site site) {
        this.site = site;
        Replica local = Replica.open(site);
        replica = local;
        timers = new Timers(site.loop());
        calls = new Calls<>(site, CHANNEL, Ask::decode, partition -> local);
        retentionAt = site.cluster().state();
        retention = Retention.of(retentionAt);
    }

    ClusterState state() {
        return site.cluster().state();
    }

    Retention retention() {
        if (!retentionAt.equals(state())) {
            retentionAt = state();
            retention = Retention.of(retentionAt);
        }
        return retention;
    }

    long nowMillis() {
        return site.loop().nowMillis();
    }

    RandomGenerator random() {
        return site.loop().random();
    }

    boolean isReachable(NodeId node) {
        return site.cluster().isReachable(node);
    }

    <R> void ask(NodeId node, Ask<R> ask, long deadline, Reply<R> reply) {
        calls.call(node, MAILBOX, ask, deadline, reply);
    }

    /** For work that no client is waiting for. */
    <R> void ask(NodeId node, Ask<R> ask, Reply<R> reply) {
        calls.call(node, MAILBOX, ask, reply);
    }

    /** Gathers the answers of those nodes that give one by the deadline. */
    <R> void askEach(List<NodeId> nodes, Ask<R> ask, long deadline, Consumer<List<R>> answered) {
        Gather.<NodeId, R>some(
                nodes,
                (node, reply) -> ask(node, ask, deadline, reply),
                (answers, _) -> answered.accept(List.copyOf(answers.values())));
    }

    /** Tells a node of a decision, together with the others of this pass of the loop. If that is lost, it will ask. */
    void announce(NodeId node, Ask.Ending ending) {
        if (!isReachable(node)) return;
        if (unannounced.isEmpty()) site.loop().execute(this::flushAnnouncements);
        unannounced.computeIfAbsent(node, _ -> new ArrayList<>()).add(ending);
    }

    private void flushAnnouncements() {
        unannounced.forEach((node, endings) -> calls.tell(node, MAILBOX, new Ask.Finish(endings)));
        unannounced.clear();
    }
}
