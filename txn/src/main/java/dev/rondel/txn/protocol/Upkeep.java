package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import dev.rondel.storage.WriteRefusedException;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.local.Site;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps this node's groups whole: after it lost data, while the ring moves, and when it has missed commits. */
final class Upkeep implements Cluster.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
    private static final String FENCE_ENTRY = "txn/fence";
    private static final long REPAIR_PERIOD_MILLIS = 3_600_000;

    /** Lets the transactions that were under way at a reconnection end before the comparison. */
    private static final long REPAIR_DELAY_MILLIS = 2_000;

    /** Whatever makes the work under way pointless. */
    private record Circumstances(long ringVersion, long losses, boolean isWhole, boolean isLossUnrecorded) {}

    private final Parts parts;
    private final Site site;
    private final Standing standing;
    private final Cluster.Handover handover;
    private @Nullable Circumstances startedUnder;
    /** Counts the starts, so that a callback can tell that it is out of date. */
    private long start;

    private @Nullable Errand duty;
    private @Nullable Errand repair;
    private long repairAtMillis = Long.MAX_VALUE;

    Upkeep(Parts parts) {
        this.parts = parts;
        site = parts.site;
        standing = parts.replica.standing();
        handover = site.cluster().registerHandover("transactions");
    }

    @Override
    public void stateChanged() {
        // At once, so that the mark follows every ring and a new member does not turn its first transactions away.
        standing.isWhole();
        site.loop().execute(this::tick);
    }

    @Override
    public void reachabilityChanged(NodeId node) {
        if (parts.isReachable(node)) repairSoon();
    }

    void tick() {
        Circumstances now = circumstances();
        if (!site.cluster().isReady()) return;
        if (!now.equals(startedUnder)) restart(now);
        boolean isIdle = repair == null || repair.isOver();
        if (isIdle && now.isWhole && parts.nowMillis() >= repairAtMillis) repair();
    }

    private Circumstances circumstances() {
        boolean isWhole = standing.isWhole();
        return new Circumstances(site.ringVersion(), standing.losses(), isWhole, standing.isLossUnrecorded());
    }

    private void restart(Circumstances now) {
        startedUnder = now;
        start++;
        if (duty != null) duty.cancel();
        if (repair != null) repair.cancel();
        repairSoon();
        Ring next = parts.state().nextRing();
        // With no next ring nothing is owed: a node that lost data copies it back for itself.
        if (next == null) handover.finished(parts.state().ringVersion());
        if (now.isLossUnrecorded) return;
        if (!now.isWhole) recover();
        else if (next != null) handOver(next);
    }

    /** The work, to be done only if nothing has changed since now. */
    private Runnable unlessOvertaken(Runnable work) {
        long ofStart = start;
        return () -> {
            if (ofStart == start && circumstances().equals(startedUnder)) work.run();
        };
    }

    /**
     * Copies back from every other keeper. The fence starts a new epoch first, so that a request which this node voted
     * for and has forgotten cannot reach another keeper after that keeper has been copied.
     */
    private void recover() {
        List<Errand.Copy> copies = pulls(node -> parts.state().member(node) != null);
        if (copies.isEmpty()) {
            recovered();
            return;
        }
        LOG.info("Copying transactional data back from the other replicas before voting");
        Bytes fence = new Encoder().fixed64(parts.random().nextLong()).toBytes();
        record(
                FENCE_ENTRY,
                fence,
                () -> duty = new Errand(parts, Errand.Purpose.HANDOVER, copies, unlessOvertaken(this::recovered)));
    }

    private void recovered() {
        try {
            standing.recovered();
        } catch (WriteRefusedException refusal) {
            LOG.debug("The recovery of transactional data waits for the disk", refusal);
            startedUnder = null;
        }
    }

    private void handOver(Ring next) {
        ClusterState state = parts.state();
        List<Errand.Copy> copies = new ArrayList<>();
        Set<NodeId> missed = new TreeSet<>();
        for (Group group : Group.all(state)) {
            List<NodeId> before = group.primaries(state.ring());
            List<NodeId> after = group.primaries(next);
            if (new HashSet<>(before).equals(new HashSet<>(after))) continue;
            if (needsDownMember(group, next)) {
                LOG.warn(
                        "The new ring waits for a member that is down, as partition {} of a transactional type has no majority without it; start it or force-remove it",
                        group.partition());
                return;
            }
            if (!before.contains(site.self())) continue;
            // Those that stay get a copy too: a majority of the next primaries may hold no member of an old majority.
            pushes(group, after.stream().filter(node -> !state.isDown(node)).toList(), copies);
            after.stream().filter(state::isDown).forEach(missed::add);
        }
        Runnable report = () -> recordMissed(missed.iterator(), () -> handover.finished(state.ringVersion()));
        duty = new Errand(parts, Errand.Purpose.HANDOVER, copies, unlessOvertaken(report));
    }

    /** Whether a commit may be known only to members that are down, or would be passed on to no majority. */
    private boolean needsDownMember(Group group, Ring next) {
        ClusterState state = parts.state();
        boolean mayHideCommits = group.primaries(state.ring()).stream().anyMatch(state::isDown)
                && group.isMajority(state.ring(), node -> state.isDown(node) || state.member(node) == null);
        return mayHideCommits || !group.isMajority(next, node -> !state.isDown(node));
    }

    /** Makes the members that were passed over copy for themselves, when they return, before they vote. */
    private void recordMissed(Iterator<NodeId> missed, Runnable then) {
        if (!missed.hasNext()) {
            then.run();
            return;
        }
        Bytes version = new Encoder().varint(parts.state().ringVersion()).toBytes();
        record(Standing.MISSED_ENTRY + missed.next(), version, () -> recordMissed(missed, then));
    }

    /** Puts an entry in the log and goes on, or else starts the whole duty again. */
    private void record(String name, Bytes value, Runnable then) {
        Runnable goOn = unlessOvertaken(then);
        Runnable retry = unlessOvertaken(() -> startedUnder = null);
        site.cluster().setEntry(name, state -> value, outcome -> (outcome.isDone() ? goOn : retry).run());
    }

    /** Deletes the groups that this node no longer keeps, once their keepers are seen to hold all of them. */
    private void shedStrays() {
        ClusterState state = parts.state();
        List<Group> strays = new ArrayList<>();
        List<Errand.Copy> copies = new ArrayList<>();
        for (Group group : Group.all(state)) {
            if (group.isKeptBy(site.self(), state) || !holdsRowsOf(group)) continue;
            strays.add(group);
            pushes(group, group.keepers(state), copies);
        }
        Reply<Done> ignored = Reply.of(done -> {}, failure -> {});
        Runnable drop = () -> strays.forEach(group -> parts.replica.drop(group, ignored));
        duty = new Errand(parts, Errand.Purpose.REHOME, copies, unlessOvertaken(drop));
    }

    private boolean holdsRowsOf(Group group) {
        return Stream.of(Table.REGISTERS, Table.VERSIONS).anyMatch(table -> {
            Bytes prefix = table.row(group.prefix());
            try (Cursor rows = site.store().scan(prefix, prefix.prefixEnd(), false)) {
                return rows.next();
            }
        });
    }

    private void repairSoon() {
        repairAtMillis = Math.min(repairAtMillis, parts.nowMillis() + REPAIR_DELAY_MILLIS);
    }

    private void repair() {
        repairAtMillis = parts.nowMillis() + REPAIR_PERIOD_MILLIS;
        if (parts.state().nextRing() == null && (duty == null || duty.isOver())) shedStrays();
        if (site.settings().antiEntropy())
            repair = new Errand(parts, Errand.Purpose.REPAIR, pulls(parts::isReachable), () -> {});
    }

    private List<Errand.Copy> pulls(Predicate<NodeId> isSource) {
        ClusterState state = parts.state();
        List<Errand.Copy> copies = new ArrayList<>();
        for (Group group : Group.all(state)) {
            if (!group.isKeptBy(site.self(), state)) continue;
            for (NodeId node : group.keepers(state)) {
                if (!node.equals(site.self()) && isSource.test(node))
                    copies.add(new Errand.Copy(group, node, site.self()));
            }
        }
        return copies;
    }

    private void pushes(Group group, List<NodeId> targets, List<Errand.Copy> copies) {
        for (NodeId node : targets) {
            if (!node.equals(site.self())) copies.add(new Errand.Copy(group, site.self(), node));
        }
    }
}
