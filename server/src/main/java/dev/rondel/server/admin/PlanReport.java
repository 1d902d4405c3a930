package dev.rondel.server.admin;

import static java.util.Objects.requireNonNull;

import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Exit;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What {@code cluster plan} shows. */
final class PlanReport {
    private final ClusterState state;
    private final RingReports ring;

    PlanReport(ClusterState state, RingReports ring) {
        this.state = state;
        this.ring = ring;
    }

    private record Step(String action, NodeId node, String detail) {}

    Result result() {
        Ring planned = state.plannedRing();
        List<Step> steps = steps();
        List<String> warnings = planned == null ? List.of() : warnings(planned);
        Map<String, ?> fields = Map.of(
                "changes",
                steps.stream()
                        .map(step -> Map.of(
                                "action", step.action(), "node", step.node().toString(), "detail", step.detail()))
                        .toList(),
                "members",
                ring.memberRows(planned),
                "moves",
                ring.movesTo(planned),
                "warnings",
                warnings);
        if (steps.isEmpty()) return Result.of(true, List.of("There are no staged changes"), fields);
        if (planned == null) return Result.error("The staged changes have changed; run `cluster plan` again");
        List<String> lines = new ArrayList<>(
                List.of(RingReports.heading("Staged Changes"), "Action         Details(s)", RingReports.RULE));
        for (Step step : steps)
            lines.add("%-14s '%s' %s"
                    .formatted(step.action(), step.node(), step.detail())
                    .strip());
        lines.addAll(List.of(RingReports.RULE, ""));
        lines.addAll(ring.membershipTable("Membership, now and after the commit", state.ring(), planned));
        lines.addAll(List.of("", "Transfers resulting from cluster changes: " + ring.movesTo(planned)));
        warnings.forEach(warning -> lines.add("WARNING: " + warning));
        return Result.of(true, lines, fields);
    }

    private List<Step> steps() {
        List<Step> steps = new ArrayList<>();
        for (Member member : state.members()) if (!member.isVoter()) steps.add(new Step("join", member.node(), ""));
        for (Exit exit : state.stagedExits()) {
            if (exit.successor() == null)
                steps.add(new Step(exit.isForced() ? "force-remove" : "leave", exit.node(), ""));
            else
                steps.add(new Step(
                        exit.isForced() ? "force-replace" : "replace", exit.node(), "with '" + exit.successor() + "'"));
        }
        for (NodeId node : state.stagedRackChanges())
            steps.add(new Step("change-rack", node, "to '" + rackOf(node) + "'"));
        return steps;
    }

    private List<String> warnings(Ring planned) {
        List<String> warnings = new ArrayList<>();
        int nVal = state.maxNVal();
        if (planned.members().size() < nVal)
            warnings.add(
                    "with fewer nodes than n_val (%d), each key has only one replica for each node".formatted(nVal));
        List<String> racks =
                planned.members().stream().map(this::rackOf).distinct().toList();
        if (!racks.equals(List.of(""))
                && racks.size() < Math.min(nVal, planned.members().size()))
            warnings.add("with fewer racks (%d) than n_val (%d), replicas of one key share a rack"
                    .formatted(racks.size(), nVal));
        if (racks.size() > 1 && racks.contains("")) warnings.add("some nodes have no rack set, and count as one rack");
        int[] loads = planned.members().stream()
                .mapToInt(node -> planned.vnodeCount(node, state.usualNVal()))
                .sorted()
                .toArray();
        if (loads[loads.length - 1] - loads[0] > 1)
            warnings.add("the racks differ in size, so nodes hold from %d to %d vnodes"
                    .formatted(loads[0], loads[loads.length - 1]));
        if (loads[0] == 0) warnings.add("the ring is too small to give every node a partition");
        List<NodeId> forced = state.stagedExits().stream()
                .filter(Exit::isForced)
                .map(Exit::node)
                .toList();
        if (!forced.isEmpty()) warnings.add("what only %s hold will be lost".formatted(forced));
        long lost = IntStream.range(0, planned.size())
                .filter(partition -> forced.containsAll(state.ring().primaries(partition, state.usualNVal())))
                .count();
        if (lost > 0) warnings.add("%d of %d partitions will lose every replica".formatted(lost, planned.size()));
        return warnings;
    }

    private String rackOf(NodeId node) {
        return requireNonNull(state.member(node)).profile().rack();
    }
}
