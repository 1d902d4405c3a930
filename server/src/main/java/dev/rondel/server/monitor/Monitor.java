package dev.rondel.server.monitor;

import dev.rondel.ring.Backlog;
import dev.rondel.ring.BucketType;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.storage.StoreStatistics;
import dev.rondel.vnode.Database;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.protocol.DataLayer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a node shows of itself to health checks, Prometheus and the console. Used only on the loop. */
public final class Monitor {
    /** Counting a transfer's keys reads them, and the console asks every second. */
    private static final int KEYS_COUNTED = 2000;

    private final Service service;
    private final Cluster cluster;
    private final DataLayer data;
    private final Metrics metrics;

    /** @param storage called off the loop */
    public Monitor(Service service, DataLayer data, Supplier<StoreStatistics> storage) {
        this.service = service;
        this.cluster = data.site().cluster();
        this.data = data;
        this.metrics = new Metrics(
                service.loop(), () -> Samples.of(service.requestStats(), data.site(), obstacle() == null), storage);
    }

    /** Why clients should go to another node, or null if they need not. A node on its own still serves. */
    public @Nullable String obstacle() {
        if (service.admission().isDraining()) return "the node is stopping";
        if (!cluster.isReady()) return "the node is not a serving member of its cluster";
        return data.site().store().refusal();
    }

    /** Prometheus text. */
    public CompletableFuture<String> metrics() {
        return metrics.scrape();
    }

    /** What the console polls, as plain maps and lists. */
    public Map<String, Object> overview() {
        ClusterState state = cluster.state();
        List<NodeId> nodes = state.members().stream().map(Member::node).toList();
        Map<String, Object> overview = new TreeMap<>();
        overview.put("node", cluster.self().toString());
        overview.put("millis", service.loop().nowMillis());
        overview.put("obstacle", Objects.requireNonNullElse(obstacle(), ""));
        overview.put("members", state.members().stream().map(this::member).toList());
        overview.put("ring", owners(state.ring(), nodes));
        Ring next = state.nextRing();
        if (next != null) overview.put("next_ring", owners(next, nodes));
        overview.put(
                "transfers",
                data.transfers(KEYS_COUNTED).stream().map(Monitor::transfer).toList());
        overview.put("types", state.types().stream().map(Monitor::type).toList());
        overview.put("stats", service.requestStats());
        return overview;
    }

    /** What each replica holds of a key. Unlike a read, it repairs nothing. */
    public CompletableFuture<Map<String, Object>> inspect(Key key) {
        ValueId id = data.site().idOf(key);
        if (id == null) throw RequestException.invalid("there is no active bucket type of that name");
        CompletableFuture<Map<String, Object>> report = new CompletableFuture<>();
        data.inspector().inspect(id, places -> report.complete(KeyReport.of(id.props(), places)));
        return report;
    }

    private Map<String, Object> member(Member member) {
        NodeId node = member.node();
        Map<String, Object> row = new TreeMap<>();
        row.put("node", node.toString());
        row.put("status", member.status().name().toLowerCase(Locale.ROOT));
        row.put("reachable", cluster.isReachable(node));
        row.put("filling", cluster.isFilling(node));
        row.put("rack", member.profile().rack());
        Backlog backlog = cluster.backlogOf(node);
        if (backlog != null) row.put("owes", backlog.hinted() + backlog.ownership());
        return row;
    }

    /** Each partition's primaries, as positions among the members. */
    private List<List<Integer>> owners(Ring ring, List<NodeId> nodes) {
        int nVal = cluster.state().usualNVal();
        return IntStream.range(0, ring.size())
                .mapToObj(partition -> ring.primaries(partition, nVal).stream()
                        .map(nodes::indexOf)
                        .toList())
                .toList();
    }

    private static Map<String, Object> transfer(Database.Transfer transfer) {
        return Map.of(
                "type", transfer.type(),
                "target", transfer.target().toString(),
                "keys_left", transfer.keysLeft(),
                "or_more", transfer.keysLeft() >= KEYS_COUNTED,
                "waiting_for", Objects.requireNonNullElse(transfer.waitingFor(), ""));
    }

    private static Map<String, Object> type(BucketType type) {
        return Map.of(
                "name", type.name().toUtf8(),
                "active", type.isActive(),
                "transactional", type.props().isTransactional(),
                "props", type.props().toMap());
    }
}
