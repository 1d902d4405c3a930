package dev.rondel.server.admin;

import dev.rondel.ring.Cluster;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Database.Transfer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the admin commands show of this node alone. */
final class NodeReports {
    private final Cluster cluster;
    private final Supplier<List<Transfer>> transfers;
    private final Supplier<? extends Map<String, Object>> stats;

    NodeReports(Cluster cluster, Supplier<List<Transfer>> transfers, Supplier<? extends Map<String, Object>> stats) {
        this.cluster = cluster;
        this.transfers = transfers;
        this.stats = stats;
    }

    Result transfers() {
        List<String> lines = new ArrayList<>();
        List<Map<String, ?>> rows = new ArrayList<>();
        for (Transfer transfer : transfers.get()) {
            String state = transfer.waitingFor() == null ? "running" : "waiting: " + transfer.waitingFor();
            lines.add("%s handoff from '%s' to '%s': about %d keys left, %s"
                    .formatted(transfer.type(), cluster.self(), transfer.target(), transfer.keysLeft(), state));
            Map<String, @Nullable Object> row = new HashMap<>();
            row.put("type", transfer.type());
            row.put("target", transfer.target().toString());
            row.put("keys_left", transfer.keysLeft());
            row.put("waiting_for", transfer.waitingFor());
            rows.add(row);
        }
        // Scripts wait for Riak's words for "none", so those must not appear while another member is moving data.
        List<NodeId> senders = cluster.state().awaitedTransfers();
        for (NodeId sender : senders) lines.add("'%s' has yet to finish its ownership transfers".formatted(sender));
        List<String> layers = cluster.unfinishedHandovers();
        if (!layers.isEmpty()) lines.add("This node is handing over " + layers);
        if (lines.isEmpty()) lines.add("No transfers active");
        return Result.of(
                true, lines, Map.of("transfers", rows, "awaited", RingReports.names(senders), "handing_over", layers));
    }

    Result status() {
        Map<String, Object> now = stats.get();
        List<String> lines = new ArrayList<>(List.of("Stats for '" + cluster.self() + "'", "-".repeat(43)));
        now.forEach((name, value) -> lines.add(name + " : " + value));
        return Result.of(true, lines, now);
    }

    Result service() {
        boolean up = cluster.isReady();
        return Result.of(up, List.of(up ? "riak_kv is up" : "riak_kv is not up"), Map.of("up", up));
    }
}
