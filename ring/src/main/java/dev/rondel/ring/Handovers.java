package dev.rondel.ring;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Tells the log that this node has finished its transfers, once every layer that holds state has said so. */
final class Handovers {
    private final NodeId self;
    private final AgreedLog log;
    private final Proposals proposals;
    // The ring version at which each layer last finished.
    private final Map<String, Long> finishedAt = new TreeMap<>();
    private long clusterId;
    private boolean isReporting;

    Handovers(NodeId self, AgreedLog log, Proposals proposals) {
        this.self = self;
        this.log = log;
        this.proposals = proposals;
        clusterId = log.state().clusterId();
    }

    Cluster.Handover register(String layer) {
        if (finishedAt.put(layer, 0L) != null) throw new IllegalStateException(layer + " is registered already");
        return ringVersion -> {
            if (ringVersion == log.state().ringVersion()) finishedAt.put(layer, ringVersion);
        };
    }

    List<String> unfinished() {
        if (!log.state().awaitedTransfers().contains(self)) return List.of();
        return finishedAt.entrySet().stream()
                .filter(layer -> layer.getValue() != log.state().ringVersion())
                .map(Map.Entry::getKey)
                .toList();
    }

    void stateChanged() {
        if (clusterId != log.state().clusterId()) finishedAt.replaceAll((_, _) -> 0L);
        clusterId = log.state().clusterId();
    }

    void advance() {
        if (isReporting
                || !log.state().awaitedTransfers().contains(self)
                || !unfinished().isEmpty()) return;
        isReporting = true;
        Change report = new Change.Transferred(self, log.state().ringVersion());
        proposals.submit(_ -> report, _ -> isReporting = false);
    }
}
