package dev.rondel.lab.sim;

import dev.rondel.ring.Cluster;
import dev.rondel.ring.Exit;
import dev.rondel.storage.Batch;
import dev.rondel.storage.MemoryStore;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * Something that goes wrong. Each seed picks its own few from {@link #ALL}.
 *
 * @param strike is given the node to strike at
 */
record Fault(String name, Harm harm, BiConsumer<Scenario, SimNode> strike) {
    /** What the fault may excuse. */
    enum Harm {
        NONE,
        /** A sloppy read may miss an acknowledged write. */
        HIDES,
        /** One node, the same throughout a run, loses what it had synced. */
        DESTROYS
    }

    static final List<Fault> ALL = List.of(
            new Fault(
                    "repeats and delays",
                    Harm.NONE,
                    (run, node) -> run.sim.network().setFaults(0, 0.1, 30)),
            new Fault("drops", Harm.HIDES, (run, node) -> run.sim.network().setFaults(0.05, 0.02, 30)),
            new Fault("clock skew", Harm.NONE, (run, node) -> node.skewClock(run.between(-3_600_000, 3_600_000))),
            new Fault("slow disk", Harm.NONE, (run, node) -> node.disk().setMaxSyncMillis(100)),
            new Fault("join", Harm.NONE, (run, node) -> run.resize(run.sim::join)),
            new Fault("leave", Harm.NONE, Fault::leave),
            new Fault("replace", Harm.NONE, (run, node) -> replace(run, node, false)),
            new Fault("join with a node marked down", Harm.HIDES, Fault::joinWithout),
            new Fault("partition", Harm.HIDES, (run, node) -> run.sim.isolate(node, run.anyNode())),
            new Fault("one-way partition", Harm.HIDES, (run, node) -> run.sim.mute(node, run.anyNode())),
            new Fault(
                    "full link",
                    Harm.HIDES,
                    (run, node) ->
                            run.sim.network().congest(node.id(), run.anyNode().id())),
            new Fault("late link", Harm.HIDES, Fault::holdUp),
            new Fault("pause", Harm.HIDES, (run, node) -> node.pause()),
            new Fault("crash", Harm.HIDES, (run, node) -> node.crash()),
            new Fault("restart", Harm.HIDES, (run, node) -> node.restart()),
            new Fault("power cut", Harm.HIDES, (run, node) -> run.sim.nodes().forEach(SimNode::restart)),
            new Fault("crash in a write", Harm.HIDES, (run, node) -> crashAt(node, batch -> run.chance(0.3))),
            new Fault(
                    "crash in a state merge",
                    Harm.HIDES,
                    (run, node) -> crashAt(node, batch -> Residue.isStaging(node))),
            new Fault(
                    "full disk", Harm.HIDES, (run, node) -> node.disk().memory().setFull(true)),
            new Fault("failed sync", Harm.HIDES, (run, node) -> node.disk().failNextSync()),
            new Fault("damage", Harm.DESTROYS, (run, node) -> node.damage(run.anyKey())),
            new Fault("wipe", Harm.DESTROYS, (run, node) -> node.wipeData()),
            new Fault("force-replace", Harm.DESTROYS, (run, node) -> replace(run, node, true)),
            new Fault("old copy", Harm.DESTROYS, Fault::restoreLater));

    /** Some messages arrive seconds late, perhaps after their keys have been deleted and reaped. */
    private static void holdUp(Scenario run, SimNode node) {
        SimNode peer = run.anyNode();
        run.sim.network().delay(node.id(), peer.id(), run.between(2_000, 5_000));
        run.work(10);
        run.sim.network().delay(node.id(), peer.id(), 0);
        run.emptyKeys();
    }

    private static void leave(Scenario run, SimNode node) {
        run.resize(() -> {
            List<SimNode> members = run.sim.members();
            if (members.size() > run.fewestMembers() && members.contains(node)) run.sim.leave(node);
        });
    }

    private static void replace(Scenario run, SimNode old, boolean isForced) {
        run.resize(() -> {
            List<SimNode> members = run.sim.members();
            if (!members.contains(old) || (isForced && members.size() < 3)) return;
            SimNode successor = run.sim.add();
            run.sim.await(successor + " is ready", successor::isReady);
            successor.change((cluster, reply) -> cluster.join(old.id(), reply));
            if (isForced) old.crash();
            run.sim.change((cluster, reply) -> cluster.leave(new Exit(old.id(), successor.id(), isForced), reply));
            run.sim.change(Cluster::plan);
            run.sim.change(Cluster::commit);
        });
    }

    private static void joinWithout(Scenario run, SimNode absent) {
        run.resize(() -> {
            List<SimNode> members = run.sim.members();
            if (!members.contains(absent) || members.size() < 3) return;
            absent.crash();
            run.sim.awaitLinks();
            run.sim.change((cluster, reply) -> cluster.markDown(absent.id(), reply));
            run.sim.join();
        });
    }

    private static void crashAt(SimNode node, Predicate<Batch> moment) {
        node.disk().watch(batch -> {
            if (!moment.test(batch)) return;
            node.disk().watch(later -> {});
            node.loop().execute(node::restart);
        });
    }

    private static void restoreLater(Scenario run, SimNode node) {
        MemoryStore backup = node.disk().backup();
        run.work(10);
        if (run.chance(0.5)) run.emptyKeys();
        node.restore(backup);
    }
}
