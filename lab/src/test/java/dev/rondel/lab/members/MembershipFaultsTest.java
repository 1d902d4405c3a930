package dev.rondel.lab.members;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Kind;
import dev.rondel.lab.sim.Ops;
import dev.rondel.lab.sim.SimClient;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.ring.Member;
import dev.rondel.vnode.Key;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Members come and go under load, while one node at a time crashes, is cut off, loses data or dies for good. */
class MembershipFaultsTest {
    private static final Key COUNTER = SimCluster.key("counters", "c");

    private Operator operator;
    private SimCluster sim;
    private int attempted;
    private int acknowledged;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("rondel.seeds", 12));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void nothingAcknowledgedIsLostOrLooksAbsent(int seed) {
        operator = new Operator(seed, 3);
        sim = operator.sim;
        sim.createType("counters", "datatype", "counter");
        operator.store(40, "");
        for (int round = 0; round < 5; round++) {
            sim.network().setFaults(0, 0.02, 15);
            changeMembers();
            load();
            strike(sim.simulation().pick(others()));
            load();
            operator.awaitPlacement();
            sim.awaitHandoff();
            sim.nodes().stream().filter(node -> node.cluster().hasLeft()).forEach(SimNode::crash);
        }
        assertThat(sim.node(0).client().r(3).fetch(COUNTER, Kind.COUNTER).get().number())
                .isBetween((long) acknowledged, (long) attempted);
    }

    private void strike(SimNode victim) {
        int fault = sim.simulation().random().nextInt(7);
        Member member = sim.node(0).cluster().state().member(victim.id());
        if (member == null || member.status() == Member.Status.EXITING) fault %= 3;
        switch (fault) {
            case 0 -> victim.restart();
            case 1 -> sim.isolate(victim);
            case 2 -> victim.wipeData();
            case 3 -> victim.wipe();
            default -> victim.crash();
        }
        load();
        sim.awaitLinks();
        if (fault == 5) {
            operator.say("down " + victim);
            sim.runFor(sim.simulation().random().nextInt(3000));
            load();
        } else if (fault == 6) {
            operator.commit("cluster force-replace " + victim + " " + operator.stageNewcomer());
            return;
        }
        sim.network().heal();
        if (!victim.isUp()) victim.restart();
    }

    private List<SimNode> others() {
        return sim.members().subList(1, sim.members().size());
    }

    private void changeMembers() {
        SimNode old = sim.simulation().pick(others());
        boolean mayShrink = sim.members().size() > 3;
        switch (sim.simulation().random().nextInt(4)) {
            case 0 -> operator.say("cluster replace " + old + " " + operator.stageNewcomer());
            case 1 -> {
                operator.stageNewcomer();
                operator.stageNewcomer();
            }
            default -> {
                if (mayShrink) operator.say("cluster leave " + old);
                else operator.stageNewcomer();
            }
        }
        operator.commit();
    }

    /** Default quorums through a node that stays healthy. Reads must all succeed; a forwarded write may not. */
    private void load() {
        SimClient client = sim.node(0).client();
        for (int left = sim.simulation().random().nextInt(1, 40); left > 0; left--) {
            Key known = sim.simulation().pick(operator.keys);
            client.get(known)
                    .then(
                            object -> assertThat(SimClient.values(object))
                                    .as("%s", known)
                                    .hasSize(1),
                            failure -> assertThat(failure)
                                    .as("a read of %s", known)
                                    .isNull());
            Key fresh = SimCluster.key("default", "new" + attempted++);
            client.put(fresh, "v").then(context -> operator.keys.add(fresh), failure -> {});
            client.update(COUNTER, Kind.COUNTER, Ops.increment(1)).then(context -> acknowledged++, failure -> {});
            sim.runFor(10);
        }
    }
}
