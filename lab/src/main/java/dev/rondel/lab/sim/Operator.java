package dev.rondel.lab.sim;

import dev.rondel.config.BucketId;
import dev.rondel.config.PropOverrides;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Exit;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Changes a run's members and replicas as an operator would, on a cluster that is whole. The data then moves under load
 * and faults. Each change says whether it could be made.
 */
final class Operator {
    private static final int MAX_CHANGES = 3;

    private final Scenario run;
    private final SimCluster sim;
    private final Set<SimNode> departing = new HashSet<>();
    private int changes;
    private int fewestOwners;
    private boolean mayBeMoving;

    Operator(Scenario run) {
        this.run = run;
        sim = run.sim;
        fewestOwners = run.mix.size();
    }

    boolean isDeparting(SimNode node) {
        return departing.contains(node);
    }

    /** Whether data may be on its way between owners. */
    boolean mayBeMoving() {
        return mayBeMoving;
    }

    /** The fewest nodes that any ring of the run has had. */
    int fewestOwners() {
        return fewestOwners;
    }

    boolean join() {
        if (!prepare()) return false;
        if (run.chance(0.15)) sim.stageJoin(sim.add());
        sim.join();
        return true;
    }

    boolean joinWithout(SimNode absent) {
        if (staying().size() < 3 || isDeparting(absent) || !prepare()) return false;
        absent.crash();
        sim.awaitLinks();
        sim.change((cluster, reply) -> cluster.markDown(absent.id(), reply));
        sim.join();
        return true;
    }

    boolean remove(SimNode old, boolean isReplaced, boolean isForced) {
        int needed = isForced ? 3 : run.mix.fewestReplicas() + (isReplaced ? 0 : 1);
        if (staying().size() < needed || isDeparting(old) || !prepare()) return false;
        SimNode successor = isReplaced ? sim.add() : null;
        if (successor != null) sim.stageJoin(successor);
        if (isForced) old.crash();
        departing.add(old);
        fewestOwners = Math.min(fewestOwners, staying().size());
        Exit exit = new Exit(old.id(), successor == null ? null : successor.id(), isForced);
        sim.change((cluster, reply) -> cluster.leave(exit, reply));
        sim.planAndCommit();
        return true;
    }

    boolean changeNVal() {
        BucketId bucket = run.pick(run.storedKeys()).bucket();
        PropOverrides change = SimCluster.props("n_val", run.between(run.mix.fewestReplicas(), 5));
        if (!prepare()) return false;
        sim.change((cluster, reply) -> cluster.setBucket(bucket, change, reply));
        return true;
    }

    private boolean prepare() {
        if (changes++ >= MAX_CHANGES) return false;
        settle();
        mayBeMoving = true;
        return true;
    }

    /** Heals the cluster, and waits until just the nodes that should be are members, and all are whole. */
    void settle() {
        run.heal();
        run.await(this::unsettled);
        sim.retireLeavers();
        mayBeMoving = false;
    }

    private @Nullable String unsettled() {
        List<SimNode> staying = staying();
        for (SimNode node : staying) {
            ClusterState state = node.cluster().state();
            if (!run.serves(node)) return node + " does not serve";
            if (state.members().size() != staying.size()) return node + " has the members " + state.members();
            if (!state.awaitedTransfers().isEmpty())
                return node + " awaits the transfers of " + state.awaitedTransfers();
            if (!node.cluster().isInStep() || !node.data().site().isSettled()) return node + " is not settled";
            if (node.data().site().fence().isBehind()) return node + " is sifting an old copy";
            for (SimNode other : staying) {
                if (!node.agreesWith(other) || state.isDown(other.id())) return node + " does not agree with " + other;
            }
        }
        return sim.members().equals(staying) ? null : "one of " + sim.members() + " does not know that it has left";
    }

    private List<SimNode> staying() {
        return sim.nodes().stream().filter(node -> !isDeparting(node)).toList();
    }
}
