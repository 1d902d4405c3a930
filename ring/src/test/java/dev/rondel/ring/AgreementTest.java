package dev.rondel.ring;

import static dev.rondel.ring.SimCluster.props;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.config.BucketId;
import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.SimCluster.Node;
import dev.rondel.ring.sim.SimLoop;
import dev.rondel.ring.sim.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class AgreementTest {
    private static final Bytes TYPE = Bytes.utf8("t");
    private static final BucketId BUCKET = BucketId.of("default", "b");

    @Property(seed = "1", tries = 60, shrinking = ShrinkingMode.OFF)
    void answersAreTrueWhateverFails(@ForAll long seed, @ForAll @IntRange(min = 1, max = 5) int size) {
        SimCluster sim = new SimCluster(seed).form(size);
        Simulation simulation = sim.simulation;
        long clusterId = sim.node(0).state().clusterId();
        Map<BucketId, Outcome> outcomes = new TreeMap<>();
        sim.network.setFaults(0.1, 0.1, 40);
        Node wiped = null;
        Member lost = null;
        for (int step = 0; step < 150; step++) {
            Node node = simulation.pick(sim.nodes);
            boolean isBack = wiped == null
                    || (wiped.state().clusterId() == clusterId
                            && sim.nodes.stream().noneMatch(listing(lost)));
            switch (simulation.random().nextInt(20)) {
                case 0, 1, 2 -> node.start();
                case 3 -> node.loop.crash();
                case 4 -> sim.isolate(node, simulation.pick(sim.nodes));
                case 5, 6, 7 -> sim.network.heal();
                case 8 -> {
                    // Only one disk is lost at a time.
                    if (size == 1 || !isBack) continue;
                    lost = node.state().member(node.id);
                    wiped = node;
                    node.wipe();
                }
                default -> {
                    if (!node.loop.isAlive() || node.state().clusterId() != clusterId) continue;
                    BucketId bucket = BucketId.of("default", "b" + step);
                    node.cluster.setBucket(
                            bucket,
                            props("n_val", 7),
                            outcome -> assertThat(outcomes.put(bucket, outcome)).isNull());
                }
            }
            simulation.runFor(simulation.random().nextInt(simulation.chance(0.2) ? 1000 : 60));
        }
        recover(sim);
        assertThat(sim.node(0).set(BUCKET, "r", 1)).isEqualTo(Outcome.DONE);
        outcomes.forEach((bucket, outcome) -> {
            if (outcome.kind() == Outcome.Kind.UNKNOWN) return;
            assertThat(sim.node(0).state().props(bucket).nVal())
                    .as("%s, seed %d", outcome, seed)
                    .isEqualTo(outcome.isDone() ? 7 : 3);
        });
    }

    @Property(seed = "2", tries = 40, shrinking = ShrinkingMode.OFF)
    void membersAgreeWhileTheyComeAndGoUnderFaults(@ForAll long seed) {
        SimCluster sim = new SimCluster(seed).form(3);
        Simulation simulation = sim.simulation;
        long clusterId = sim.node(0).state().clusterId();
        sim.add().start();
        sim.add().start();
        sim.network.setFaults(0.05, 0.1, 20);
        Consumer<Outcome> ignored = outcome -> {};
        for (int step = 0; step < 200; step++) {
            Node node = simulation.pick(sim.nodes);
            Node other = simulation.pick(sim.nodes);
            switch (simulation.random().nextInt(16)) {
                case 0 -> node.start();
                case 1 -> sim.isolate(node);
                case 2, 3, 4 -> sim.network.heal();
                case 5 -> node.cluster.clear(ignored);
                case 6 -> node.cluster.leave(other.id, ignored);
                case 7, 8, 9, 10 -> {
                    if (other.state().clusterId() == clusterId) node.cluster.join(other.id, ignored);
                }
                default -> node.cluster.plan(outcome -> node.cluster.commit(ignored));
            }
            simulation.runFor(simulation.random().nextInt(300));
        }
        sim.network.heal();
        sim.network.setFaults(0, 0, 1);
        simulation.runFor(20_000);
        List<Node> members = sim.nodes.stream()
                .filter(node ->
                        node.state().clusterId() == clusterId && node.state().member(node.id) != null)
                .toList();
        sim.awaitAgreement(members);
        assertThat(members.get(0).state().members()).as("seed %d", seed).hasSameSizeAs(members);
        assertThat(members.get(0).set(BUCKET, "r", 1)).isEqualTo(Outcome.DONE);
    }

    @Test
    void aMinorityRefusesAndThenCatchesUp() {
        SimCluster sim = new SimCluster(3).form(5);
        Node cutOff = sim.node(0);
        sim.isolate(cutOff, sim.node(1));
        Outcome refusal = cutOff.set(BUCKET, "n_val", 1);
        assertThat(refusal.kind()).isEqualTo(Outcome.Kind.UNAVAILABLE);
        assertThat(refusal.message()).contains("majority", "[n2@host, n3@host, n4@host]");
        assertThat(sim.node(2).set(BUCKET, "n_val", 2)).isEqualTo(Outcome.DONE);
        sim.network.heal();
        sim.awaitAgreement(sim.nodes);
        assertThat(cutOff.state().props(BUCKET).nVal()).isEqualTo(2);
    }

    @Test
    void ofRacingCommitsOneWinsAndTheOthersAreRefused() {
        SimCluster sim = new SimCluster(4).form(3);
        sim.add().start().join(sim.node(0));
        sim.node(0).succeed(Cluster::plan);
        List<Outcome> outcomes = new ArrayList<>();
        sim.nodes.forEach(node -> node.cluster.commit(outcomes::add));
        sim.await("all answer", () -> outcomes.size() == 4);
        assertThat(outcomes)
                .extracting(Outcome::message)
                .containsOnlyOnce("")
                .containsOnly("", "There are no staged changes");
    }

    @Test
    void aBurstOfChangesFromEveryNodeAllLand() {
        SimCluster sim = new SimCluster(5).form(5);
        List<Outcome> outcomes = new ArrayList<>();
        for (int i = 0; i < 100; i++)
            sim.node(i % 5).cluster.setBucket(BucketId.of("default", "b" + i), props("r", 1), outcomes::add);
        sim.await("all answer", () -> outcomes.size() == 100);
        assertThat(outcomes).containsOnly(Outcome.DONE);
    }

    @Test
    void dataWaitsUntilTheReceiverKnowsWhatTheSenderKnew() {
        SimCluster sim = new SimCluster(6).form(3);
        Node behind = sim.node(2);
        sim.isolate(behind);
        sim.node(0).addType(TYPE, PropOverrides.NONE);
        List<String> received = new ArrayList<>();
        behind.onData = body -> received.add(body + " " + (behind.state().type(TYPE) != null));
        assertThat(sim.node(0).cluster.send(behind.id, Bytes.utf8("lost"))).isFalse();
        sim.network.heal();
        sim.await("they meet", () -> sim.node(0).cluster.isReachable(behind.id));
        assertThat(behind.state().type(TYPE)).isNull();
        sim.node(0).cluster.send(behind.id, Bytes.utf8("first"));
        sim.node(0).cluster.send(behind.id, Bytes.utf8("second"));
        sim.await("both arrive", () -> received.size() == 2);
        assertThat(received).containsExactly("first true", "second true");
    }

    @Test
    void aPeerThatSpeaksAnotherFormatIsIgnoredAndDelaysNoStart() {
        SimCluster sim = new SimCluster(7).form(2);
        Node node = sim.node(0);
        NodeId upgraded = sim.node(1).id;
        sim.node(1).loop.crash();
        Transport other = sim.network.attach(upgraded, new SimLoop(sim.simulation));
        other.start(new Transport.Receiver() {
            @Override
            public void received(NodeId from, Bytes message) {
                other.send(from, Bytes.EMPTY.append(2), message.from(1));
            }

            @Override
            public void reachabilityChanged(NodeId peer) {}
        });
        sim.await("it is ready", node.start().cluster::isReady);
        assertThat(other.isReachable(node.id)).isTrue();
        assertThat(node.cluster.isReachable(upgraded)).isFalse();
    }

    private static Predicate<Node> listing(Member member) {
        return node -> node.state().members().contains(member);
    }

    private static void recover(SimCluster sim) {
        sim.network.heal();
        sim.network.setFaults(0, 0, 1);
        sim.nodes.stream().filter(node -> !node.loop.isAlive()).forEach(Node::start);
        sim.simulation.runFor(12_000);
        sim.awaitAgreement(sim.nodes);
    }
}
