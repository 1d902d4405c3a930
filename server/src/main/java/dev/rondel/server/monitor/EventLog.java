package dev.rondel.server.monitor;

import dev.rondel.ring.Cluster;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.local.Hints;
import dev.rondel.vnode.protocol.DataLayer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs what changes in the cluster and in this node's handoffs. It compares what it sees once a second, so the
 * protocols need no lines of their own, and a hint that is delivered at once makes no noise.
 */
public final class EventLog {
    private static final Logger LOG = LoggerFactory.getLogger(EventLog.class);
    private static final long TICK_MILLIS = 1000;

    private enum Owed {
        NOTICED,
        KEPT,
        SENDING
    }

    private final Cluster cluster;
    private final Hints hints;
    private final Map<NodeId, Owed> owed = new TreeMap<>();
    private String members = "";
    private boolean wasMoving;
    private boolean wasFilling;

    private EventLog(DataLayer data) {
        this.cluster = data.site().cluster();
        this.hints = data.hints();
    }

    public static void follow(DataLayer data) {
        data.site().loop().every(TICK_MILLIS, new EventLog(data)::look);
    }

    private void look() {
        if (!cluster.isReady()) return;
        lookAtRing();
        List<NodeId> targets = hints.targets();
        targets.forEach(this::lookAtHandoff);
        for (NodeId target : List.copyOf(owed.keySet())) {
            if (!targets.contains(target) && owed.remove(target) != Owed.NOTICED)
                LOG.info("Handoff to {} is complete", target);
        }
    }

    private void lookAtRing() {
        String now = cluster.state().members().stream()
                .map(member -> member.status() == Member.Status.VALID
                        ? member.node().toString()
                        : member.node() + " (" + member.status().name().toLowerCase(Locale.ROOT) + ")")
                .collect(Collectors.joining(", "));
        if (!now.equals(members)) LOG.info("The members are {}", now);
        members = now;

        boolean isMoving = cluster.state().nextRing() != null;
        if (isMoving != wasMoving)
            LOG.info(isMoving ? "Partitions are moving to a new ring" : "The new ring is in force");
        wasMoving = isMoving;

        boolean isFilling = cluster.isFilling(cluster.self());
        if (isFilling && !wasFilling) LOG.warn("This node may lack data, and is being filled from the others");
        if (wasFilling && !isFilling) LOG.info("This node has been filled");
        wasFilling = isFilling;
    }

    private void lookAtHandoff(NodeId target) {
        Owed before = owed.get(target);
        Owed now = !cluster.isReachable(target) ? Owed.KEPT : before == null ? Owed.NOTICED : Owed.SENDING;
        owed.put(target, now);
        if (now == before) return;
        if (now == Owed.KEPT) LOG.info("Keeping writes for {} until it is reachable", target);
        if (now == Owed.SENDING) LOG.info("Handing off to {}", target);
    }
}
