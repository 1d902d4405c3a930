package dev.rondel.lab.large;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.lab.sim.Fetched;
import dev.rondel.lab.sim.Ops;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.vnode.Key;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Updates that span shards, among crashes, pauses, partitions and lost messages. Each update adds or removes a whole
 * group of members, or gives all of a map's registers one value, so a read that shows part of one stands out.
 */
class HashedFaultsTest {
    private static final int NODES = 5;
    private static final int GROUP = 4;
    private static final int STEPS = 250;
    private static final Key SET = SimCluster.key("sets", "k");
    private static final Key MAP = SimCluster.key("maps", "k");

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("rondel.seeds", 4));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noReadShowsPartOfAnUpdateAndNothingExtraOutlastsHealing(int seed) {
        new Run(seed).play();
    }

    private static final class Run {
        private final SimCluster sim;
        private final Random random;
        private final Set<String> mustStay = new HashSet<>();
        private final Set<String> mustGo = new HashSet<>();
        private final Set<String> removalTried = new HashSet<>();
        private int reads;

        Run(int seed) {
            random = new Random(seed);
            sim = new SimCluster(seed).form(NODES);
            String composition = seed % 2 == 0 ? "auto" : "reference";
            sim.createType("sets", "datatype", "set", "placement", "hashed", "shards", 6, "composition", composition);
            sim.createType("maps", "datatype", "map", "placement", "hashed", "shards", 4, "composition", composition);
        }

        void play() {
            for (int step = 0; step < STEPS; step++) {
                if (random.nextInt(12) == 0) fault(sim.node(random.nextInt(NODES)));
                SimNode node = sim.node(random.nextInt(NODES));
                if (node.isReady()) request(node, "g" + step);
                sim.runFor(random.nextInt(8) == 0 ? 200 : random.nextInt(12));
            }
            sim.heal();
            sim.runFor(15_000);
            new Shards(sim, SET).awaitTidy();
            new Shards(sim, MAP).awaitTidy();

            assertThat(reads).isGreaterThan(10);
            Fetched set = sim.node(0).client().fetch(SET, Kind.SET).get();
            assertThat(set.names()).isEqualTo(new Shards(sim, SET).storedNames(Kind.SET));
            mustStay.removeAll(removalTried);
            assertThat(wholeGroups(set)).containsAll(mustStay).noneMatch(mustGo::contains);
            checkRegisters(sim.node(0).client().fetch(MAP, Kind.MAP).get());
        }

        private void fault(SimNode node) {
            switch (random.nextInt(8)) {
                case 0 -> node.crash();
                case 1 -> node.restart();
                case 2 -> node.pause();
                case 3 -> sim.isolate(node, sim.node(random.nextInt(NODES)));
                case 4 -> sim.network().setFaults(0.02, 0.02, 15);
                case 5 -> node.skewClock(random.nextInt(-5_000, 5_000));
                default -> sim.heal();
            }
        }

        private void request(SimNode node, String group) {
            switch (random.nextInt(6)) {
                case 0, 1 ->
                    node.client()
                            .update(SET, Kind.SET, Ops.change(membersOf(group), List.of()))
                            .then(done -> mustStay.add(group), failure -> {});
                case 2 ->
                    node.client()
                            .update(MAP, Kind.MAP, random.nextInt(6) == 0 ? new Operation.Clear() : assignAll(group));
                case 3 -> node.client().fetch(MAP, Kind.MAP).then(this::checkRegisters, failure -> {});
                default ->
                    node.client()
                            .r(random.nextInt(1, 3))
                            .fetch(SET, Kind.SET)
                            .then(set -> removeSome(node, set), failure -> {});
            }
        }

        private void removeSome(SimNode node, Fetched set) {
            List<String> groups = wholeGroups(set);
            if (groups.isEmpty() || random.nextInt(3) > 0) return;
            String group = groups.get(random.nextInt(groups.size()));
            removalTried.add(group);
            node.client()
                    .update(SET, Kind.SET, Ops.change(List.of(), membersOf(group)), set.context())
                    .then(done -> mustGo.add(group), failure -> {});
        }

        private List<String> wholeGroups(Fetched set) {
            reads++;
            List<String> groups = set.names().stream()
                    .map(name -> name.substring(0, name.indexOf('-')))
                    .distinct()
                    .toList();
            assertThat(set.names())
                    .isEqualTo(groups.stream()
                            .flatMap(group -> membersOf(group).stream())
                            .toList());
            assertThat(set.count()).isEqualTo(set.names().size());
            return groups;
        }

        private void checkRegisters(Fetched map) {
            assertThat(map.names().size()).isIn(0, GROUP);
            assertThat(new HashSet<>(map.byPath().values())).hasSizeLessThan(2);
        }

        private static Operation assignAll(String value) {
            return new Operation.Fields(
                    List.of(),
                    membersOf("r").stream()
                            .map(name -> Ops.at(name, Kind.REGISTER, Ops.assign(value)))
                            .toList());
        }

        private static List<String> membersOf(String group) {
            return IntStream.range(0, GROUP).mapToObj(i -> group + "-" + i).toList();
        }
    }
}
