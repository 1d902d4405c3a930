package dev.rondel.server.admin;

import dev.rondel.ring.Backlog;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.Exit;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The admin commands that take members out, do without them, or pace their transfers. */
final class MemberCommands {
    private final Cluster cluster;

    MemberCommands(Cluster cluster) {
        this.cluster = cluster;
    }

    /** The arguments are the member, by default this node, and then any successor. */
    Admin.Action exit(List<String> args, boolean isForced) {
        NodeId node = args.isEmpty() ? cluster.self() : NodeId.parse(args.get(0));
        NodeId successor = args.size() < 2 ? null : NodeId.parse(args.get(1));
        String staged = successor == null
                ? "%s request for '%s'".formatted(isForced ? "remove" : "leave", node)
                : "%sreplacement of '%s' with '%s'".formatted(isForced ? "forced " : "", node, successor);
        return Admin.change(
                reply -> cluster.leave(new Exit(node, successor, isForced), reply), "Success: staged " + staged);
    }

    Admin.Action down(String name) {
        NodeId node = NodeId.parse(name);
        return Admin.change(reply -> cluster.markDown(node, reply), "Success: '%s' marked as down".formatted(node));
    }

    Admin.Action recover(List<String> args) {
        Set<NodeId> lost = args.stream()
                .flatMap(names -> Stream.of(names.split(",", -1)))
                .map(name -> NodeId.parse(name.strip()))
                .collect(Collectors.toCollection(TreeSet::new));
        return Admin.change(
                reply -> cluster.recoverFromLostMajority(lost, reply),
                () -> Result.message("Recovered as generation %d, with the members %s"
                        .formatted(cluster.state().generation(), members())));
    }

    Admin.Action transferLimit(List<String> args) {
        if (args.isEmpty()) return done -> done.accept(limits());
        String word = args.getLast();
        if (!word.matches("default|\\d{1,4}"))
            throw new IllegalArgumentException("the limit must be a number from 0 to 9999, or default");
        Integer limit = word.equals("default") ? null : Integer.valueOf(word);
        List<NodeId> nodes = args.size() == 1 ? members() : List.of(NodeId.parse(args.get(0)));
        return Admin.change(
                reply -> cluster.limitTransfers(nodes, limit, reply),
                "Set transfer limit for %s to %s".formatted(nodes, word));
    }

    Result handoffSummary() {
        String format = "%9s  %6s  %7s  %5s  %s";
        List<String> lines = new ArrayList<>(List.of(
                "How many nodes each member has data for, and the partitions it has yet to scan:",
                format.formatted("ownership", "hinted", "to scan", "limit", "node")));
        Map<String, Map<String, ?>> rows = new TreeMap<>();
        for (Member member : cluster.state().members()) {
            Backlog backlog = cluster.backlogOf(member.node());
            int limit = cluster.state().transferLimit(member);
            if (backlog == null) {
                lines.add(format.formatted("--", "--", "--", limit, member.node() + " (unreachable)"));
                rows.put(member.node().toString(), Map.of("reachable", false));
                continue;
            }
            lines.add(format.formatted(
                    backlog.ownership(), backlog.hinted(), backlog.partitionsToScan(), limit, member.node()));
            rows.put(
                    member.node().toString(),
                    Map.of(
                            "reachable",
                            true,
                            "ownership",
                            backlog.ownership(),
                            "hinted",
                            backlog.hinted(),
                            "partitions_to_scan",
                            backlog.partitionsToScan()));
        }
        return Result.of(true, lines, Map.of("nodes", rows));
    }

    private Result limits() {
        List<String> lines =
                new ArrayList<>(List.of(RingReports.heading("Transfer Limit"), "Limit  Node", RingReports.RULE));
        Map<String, Integer> limits = new TreeMap<>();
        for (Member member : cluster.state().members())
            limits.put(member.node().toString(), cluster.state().transferLimit(member));
        limits.forEach((node, limit) -> lines.add("%5d  '%s'".formatted(limit, node)));
        return Result.of(true, lines, Map.of("limits", limits));
    }

    private List<NodeId> members() {
        return cluster.state().members().stream().map(Member::node).toList();
    }
}
