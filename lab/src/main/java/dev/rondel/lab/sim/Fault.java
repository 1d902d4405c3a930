package dev.rondel.lab.sim;

import static dev.rondel.lab.sim.Harm.DESTROYS;
import static dev.rondel.lab.sim.Harm.DISRUPTS;
import static dev.rondel.lab.sim.Harm.FORGETS;
import static dev.rondel.lab.sim.Harm.HIDES;
import static dev.rondel.lab.sim.Harm.MISLEADS;

import dev.rondel.storage.Batch;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/**
 * Something that goes wrong, or that an operator does. Each seed picks its own few from {@link #ALL}.
 *
 * @param strike is given the node to strike at, and says whether it could
 */
record Fault(String name, Set<Harm> harms, BiPredicate<Scenario, SimNode> strike) {
    private static final Set<Harm> HARMLESS = Set.of();
    private static final Set<Harm> MOVES = Set.of(DISRUPTS);
    private static final Set<Harm> CUTS = Set.of(DISRUPTS, HIDES);
    private static final Set<Harm> STOPS = Set.of(DISRUPTS, HIDES, FORGETS);
    private static final Set<Harm> LOSES = Set.of(DISRUPTS, HIDES, FORGETS, DESTROYS);
    private static final Set<Harm> ROTS = Set.of(DISRUPTS, HIDES, FORGETS, DESTROYS, MISLEADS);
    private static final List<Integer> SKEWS_MILLIS = List.of(50, 2_000, 25_000, 3_600_000, 86_400_000);

    static final List<Fault> ALL = List.of(
            sure("repeats and delays", HARMLESS, (run, _) -> run.sim.network().setFaults(0, 0.1, 30)),
            sure("drops", CUTS, (run, _) -> run.sim.network().setFaults(0.05, 0.02, 30)),
            sure("partition", CUTS, (run, node) -> run.sim.isolate(node, run.anyNode())),
            sure("probed partition", CUTS, Split::probe),
            sure("cut link", CUTS, Fault::cutLink),
            sure("one-way partition", CUTS, (run, node) -> run.sim.mute(node, run.anyNode())),
            sure("full link", CUTS, Fault::fillLink),
            sure("late link", CUTS, Fault::holdUp),
            sure("pause", CUTS, (_, node) -> node.pause()),
            sure("pause of all", CUTS, (run, _) -> run.sim.simulation().skip(run.between(500, 15_000))),
            sure("clock jump", HARMLESS, (run, node) -> node.skewClock(skew(run))),
            sure("jump of all clocks", HARMLESS, Fault::jumpAll),
            sure("crash", STOPS, (_, node) -> node.crash()),
            sure("restart", STOPS, (_, node) -> node.restart()),
            sure("power cut", STOPS, (run, _) -> run.sim.nodes().forEach(SimNode::restart)),
            sure("power cut at an answer", STOPS, (run, _) -> run.atNextAnswer(() -> cutPower(run))),
            sure("crash in a write", STOPS, (run, node) -> crashAt(node, _ -> run.chance(0.3))),
            sure("crash in a state merge", STOPS, (_, node) -> crashAt(node, _ -> Residue.isStaging(node))),
            sure("slow disk", HARMLESS, (_, node) -> node.disk().setMaxSyncMillis(100)),
            sure("stalled disk", CUTS, (_, node) -> node.disk().setStalled(true)),
            sure("full disk", STOPS, (_, node) -> node.disk().medium().setFull(true)),
            sure("failed sync", STOPS, (_, node) -> node.disk().failNextSync()),
            new Fault("damaged value", ROTS, Losses::damageValue),
            new Fault("old copy", ROTS, Losses::restoreLater),
            sure("wiped data", LOSES, (_, node) -> node.wipeData()),
            new Fault("wiped node", LOSES, Losses::wipe),
            sure("power cut and wipe at an answer", LOSES, Fault::cutPowerAndWipe),
            new Fault("join", MOVES, (run, _) -> run.operator.join()),
            new Fault("leave", MOVES, (run, node) -> run.operator.remove(node, false, false)),
            new Fault("replace", MOVES, (run, node) -> run.operator.remove(node, true, false)),
            new Fault("force-remove", LOSES, (run, node) -> run.operator.remove(node, false, true)),
            new Fault("force-replace", LOSES, (run, node) -> run.operator.remove(node, true, true)),
            new Fault("join with a node marked down", STOPS, (run, node) -> run.operator.joinWithout(node)),
            new Fault("change of n_val", Set.of(DISRUPTS, HIDES, MISLEADS), (run, _) -> run.operator.changeNVal()),
            sure(
                    "scrub and repair",
                    HARMLESS,
                    (_, node) -> node.loop().execute(node.data().scrub()::repairNow)));

    /** Those that only a store on files can suffer. */
    static final List<Fault> OF_FILES =
            List.of(new Fault("bit rot in the log", ROTS, Losses::rot), new Fault("lost file", ROTS, Losses::loseFile));

    private static Fault sure(String name, Set<Harm> harms, BiConsumer<Scenario, SimNode> strike) {
        return new Fault(name, harms, (run, node) -> {
            strike.accept(run, node);
            return true;
        });
    }

    private static void cutLink(Scenario run, SimNode node) {
        run.sim.network().partition(List.of(node.id()), List.of(run.anyNode().id()));
    }

    private static void fillLink(Scenario run, SimNode node) {
        run.sim.network().congest(node.id(), run.anyNode().id());
    }

    /** Some messages arrive seconds late, perhaps after their keys have been deleted and reaped. */
    private static void holdUp(Scenario run, SimNode node) {
        SimNode peer = run.anyNode();
        run.sim.network().delay(node.id(), peer.id(), run.between(1_000, 3_000));
        run.work(10);
        run.sim.network().delay(node.id(), peer.id(), 0);
        run.emptyKeys();
    }

    private static long skew(Scenario run) {
        return run.between(-1, 1) * (long) run.pick(SKEWS_MILLIS);
    }

    private static void jumpAll(Scenario run, SimNode unused) {
        long skew = skew(run);
        run.sim.nodes().forEach(node -> node.skewClock(skew));
    }

    /** Nothing that is unsynced survives. */
    private static void cutPower(Scenario run) {
        run.sim.nodes().forEach(node -> node.crash(0));
        run.sim.nodes().forEach(SimNode::restart);
    }

    private static void cutPowerAndWipe(Scenario run, SimNode node) {
        run.atNextAnswer(() -> {
            cutPower(run);
            node.wipeData();
        });
    }

    private static void crashAt(SimNode node, Predicate<Batch> moment) {
        node.disk().watch(batch -> {
            if (!moment.test(batch)) return;
            node.disk().watch(_ -> {});
            node.loop().execute(node::restart);
        });
    }
}
