package dev.rondel.lab.sim;

import dev.rondel.vnode.Key;
import java.util.List;

/** The faults by which a node loses what it had synced. Each says whether it could strike. */
final class Losses {
    /** Longer than a node takes to show its peers how far its data has come. */
    private static final long WITNESS_MILLIS = 600;

    private Losses() {}

    static boolean damageValue(Scenario run, SimNode node) {
        Key key = run.pick(run.storedKeys());
        if (!run.serves(node) || !node.holds(key)) return false;
        node.damage(key);
        return true;
    }

    static boolean rot(Scenario run, SimNode node) {
        if (!node.isUp() || !(node.disk().medium() instanceof FileMedium files)) return false;
        files.rot();
        if (run.chance(0.5)) node.restart();
        return true;
    }

    static boolean loseFile(Scenario run, SimNode node) {
        if (!(node.disk().medium() instanceof FileMedium files)) return false;
        node.crash();
        files.lose(run.pick(List.of("rows", "manifest")));
        node.restart();
        return true;
    }

    /** No member would call on a node that has been removed meanwhile, and it would stay a cluster of its own. */
    static boolean wipe(Scenario run, SimNode node) {
        if (run.operator.isDeparting(node)) return false;
        node.wipe();
        return true;
    }

    /** Only a peer can tell that a copy is old, so where votes are at stake no other fault comes until they have met. */
    static boolean restoreLater(Scenario run, SimNode node) {
        boolean withJournal = !run.operator.isDeparting(node) && run.chance(0.3);
        Runnable restore = node.copyDirectory(withJournal);
        run.work(15);
        if (run.chance(0.5)) run.emptyKeys();
        boolean holdsVotes = withJournal || run.mix.features().contains(Feature.TRANSACTIONS);
        if (holdsVotes) {
            run.heal();
            run.sim.runFor(WITNESS_MILLIS);
        }
        restore.run();
        if (holdsVotes) run.sim.awaitLinks();
        return true;
    }
}
