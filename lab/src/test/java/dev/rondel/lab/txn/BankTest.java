package dev.rondel.lab.txn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class BankTest {
    private static final long DAY_MILLIS = 86_400_000;
    private static final int FAULTS_PER_RUN = 8;

    @Test
    void scansOfTheWholeHistoryBalanceAfterPartitionsCrashesAndWrongClocks() {
        TxnCluster cluster = new TxnCluster(2, 3);
        Bank bank = new Bank(cluster, 8);
        bank.addClients(5, 0.2, 40);
        for (int i = 0; i < FAULTS_PER_RUN; i++) {
            if (i % 3 == 0)
                cluster.node(0).skewClock(cluster.sim.simulation().pick(List.of(-DAY_MILLIS, 0L, DAY_MILLIS)));
            disturb(cluster.sim);
        }
        bank.closeAndVerify();
    }

    private static void disturb(SimCluster sim) {
        SplittableRandom random = sim.simulation().random();
        if (random.nextBoolean() || sim.members().isEmpty()) sim.heal();
        SimNode one = sim.simulation().pick(sim.members());
        SimNode other = sim.simulation().pick(sim.members());
        switch (random.nextInt(10)) {
            case 0 -> sim.isolate(one);
            case 1 -> sim.mute(one, other);
            case 2 -> one.crash();
            case 3 -> sim.members().forEach(SimNode::restart);
            case 4 -> one.pause();
            case 5 -> one.skewClock(random.nextLong(-20_000, 20_000));
            case 6 -> one.disk().failNextSync();
            case 7 -> sim.network().setFaults(0.02, 0.05, 30);
            case 8 -> one.disk().memory().setFull(true);
            default -> one.restart();
        }
        sim.runFor(random.nextLong(200, 1_800));
    }

    @Test
    void nobodyStarvesOnTenHotAccounts() {
        TxnCluster cluster = new TxnCluster(1, 3);
        Bank bank = new Bank(cluster, 10);
        bank.addClients(64, 0, 0);
        cluster.sim.runFor(2_500);
        assertThat(bank.commitsByClient()).allMatch(commits -> commits >= 4);
        bank.closeAndVerify();
    }
}
