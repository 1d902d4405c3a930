package dev.rondel.server.admin;

import dev.rondel.ring.Cluster;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import dev.rondel.ring.shell.Gossip;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the admin commands show of the members and the ring. Shares are counted at the default type's n_val. */
final class RingReports {
    static final String RULE = "-".repeat(79);

    private final Cluster cluster;
    private final Supplier<List<Gossip.Member>> gossip;

    RingReports(Cluster cluster, Supplier<List<Gossip.Member>> gossip) {
        this.cluster = cluster;
        this.gossip = gossip;
    }

    Result memberStatus() {
        List<String> lines = membershipTable("Membership", state().ring(), state().nextRing());
        return Result.of(true, lines, Map.of("members", memberRows(state().nextRing())));
    }

    Result clusterStatus() {
        int width = state().members().stream()
                .mapToInt(member -> member.node().toString().length())
                .reduce("node".length(), Math::max);
        String format = "%-" + width + "s  %-7s  %-5s  %6s  %7s  %-11s  %s";
        List<String> lines = new ArrayList<>(List.of("---- Cluster Status ----", "Ring ready: " + isReady(), ""));
        lines.add(format.formatted("node", "status", "avail", "ring", "pending", "gossip", "rack"));
        for (Member member : state().members()) {
            NodeId node = member.node();
            lines.add(format.formatted(
                            node,
                            word(member),
                            cluster.isReachable(node) ? "up" : "down!",
                            percent(state().ring(), node),
                            percent(state().nextRing(), node),
                            gossipOf(node),
                            member.profile().rack())
                    .strip());
        }
        return Result.of(true, lines, Map.of("ring_ready", isReady(), "members", memberRows(state().nextRing())));
    }

    Result ringStatus() {
        int moves = movesTo(state().nextRing());
        List<String> awaited = names(state().awaitedTransfers());
        List<String> unreachable = unreachable();
        List<String> lines = List.of(
                heading("Ring"),
                "Ring Size:  " + state().ring().size(),
                "Generation: " + state().generation(),
                "Ring Ready: " + isReady(),
                "",
                heading("Ownership Handoff"),
                awaited.isEmpty()
                        ? "No pending changes."
                        : "%s. Waiting on: %s"
                                .formatted(
                                        state().nextRing() == null
                                                ? "Members are being filled or emptied"
                                                : moves + " vnodes are moving",
                                        awaited),
                "",
                heading("Unreachable Nodes"),
                unreachable.isEmpty()
                        ? "All nodes are up and reachable"
                        : "The following nodes are unreachable: " + unreachable);
        return Result.of(
                true,
                lines,
                Map.of(
                        "ring_size",
                        state().ring().size(),
                        "ring_ready",
                        isReady(),
                        "generation",
                        state().generation(),
                        "pending_moves",
                        moves,
                        "awaited",
                        awaited,
                        "unreachable",
                        unreachable));
    }

    Result ringReady() {
        List<String> members =
                names(state().members().stream().map(Member::node).toList());
        String line;
        if (isReady()) line = "TRUE All nodes agree on the ring " + members;
        else if (missed().isEmpty()) line = "FALSE Some nodes have not caught up with the others";
        else line = "FALSE " + missed() + " down. All nodes need to be up to check.";
        return Result.of(
                isReady(),
                List.of(line),
                Map.of("ring_ready", isReady(), "members", members, "unreachable", unreachable()));
    }

    Result plan() {
        return new PlanReport(state(), this).result();
    }

    static List<String> names(List<NodeId> nodes) {
        return nodes.stream().map(NodeId::toString).toList();
    }

    List<String> membershipTable(String title, Ring now, @Nullable Ring pending) {
        List<String> lines = new ArrayList<>(List.of(heading(title), "Status     Ring    Pending    Node", RULE));
        for (Member member : state().members()) {
            NodeId node = member.node();
            lines.add("%-9s %6s    %6s    '%s'"
                    .formatted(word(member), percent(now, node), percent(pending, node), node));
        }
        lines.add(RULE);
        lines.add("Valid:%d / Leaving:%d / Exiting:%d / Joining:%d / Down:%d"
                .formatted(
                        count(Member.Status.VALID),
                        count(Member.Status.LEAVING),
                        count(Member.Status.EXITING),
                        count(Member.Status.JOINING),
                        unreachable().size()));
        return lines;
    }

    List<Map<String, ?>> memberRows(@Nullable Ring pending) {
        List<Map<String, ?>> rows = new ArrayList<>();
        for (Member member : state().members()) {
            NodeId node = member.node();
            Map<String, @Nullable Object> row = new HashMap<>();
            row.put("node", node.toString());
            row.put("status", word(member));
            row.put("reachable", cluster.isReachable(node));
            row.put("rack", member.profile().rack());
            row.put("gossip", gossipOf(node));
            row.put("ring_percent", share(state().ring(), node));
            row.put("pending_percent", pending == null ? null : share(pending, node));
            rows.add(row);
        }
        return rows;
    }

    private String gossipOf(NodeId node) {
        return gossip.get().stream()
                .filter(member -> member.node().equals(node))
                .map(member -> member.reachable() ? member.status().toLowerCase(Locale.ROOT) : "unreachable")
                .findFirst()
                .orElse("--");
    }

    private boolean isReady() {
        return cluster.isReady() && missed().isEmpty() && cluster.isInStep();
    }

    /** The unreachable members that no operator has marked down. */
    private List<NodeId> missed() {
        return unreachableNodes().filter(node -> !state().isDown(node)).toList();
    }

    private List<String> unreachable() {
        return names(unreachableNodes().toList());
    }

    private Stream<NodeId> unreachableNodes() {
        return state().members().stream().map(Member::node).filter(node -> !cluster.isReachable(node));
    }

    private long count(Member.Status status) {
        return state().members().stream()
                .filter(member -> member.status() == status)
                .count();
    }

    int movesTo(@Nullable Ring next) {
        return next == null ? 0 : state().ring().movesTo(next, nVal()).size();
    }

    /** The node's part of all vnodes, as a percentage to one decimal place. */
    private double share(Ring ring, NodeId node) {
        int vnodes = ring.size() * Math.min(nVal(), ring.members().size());
        return Math.round(1000.0 * ring.vnodeCount(node, nVal()) / vnodes) / 10.0;
    }

    private String percent(@Nullable Ring ring, NodeId node) {
        return ring == null ? "--" : share(ring, node) + "%";
    }

    private int nVal() {
        return state().usualNVal();
    }

    private ClusterState state() {
        return cluster.state();
    }

    private String word(Member member) {
        if (state().isDown(member.node())) return "down";
        if (member.status() == Member.Status.VALID && cluster.isFilling(member.node())) return "filling";
        return member.status().name().toLowerCase(Locale.ROOT);
    }

    static String heading(String title) {
        int left = (RULE.length() - title.length() - 2) / 2;
        return "=".repeat(left) + " " + title + " " + "=".repeat(RULE.length() - title.length() - 2 - left);
    }
}
