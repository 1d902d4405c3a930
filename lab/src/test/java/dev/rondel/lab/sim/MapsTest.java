package dev.rondel.lab.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Key;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MapsTest {
    private final SimCluster sim = new SimCluster(1).form(4);

    /** dt#99. */
    @Test
    void aMemberRemovedThroughAnEmptyFallbackNeverReturns() {
        sim.createType("maps", "datatype", "map");
        Key key = SimCluster.key("maps", "k");
        SimNode fallback = sim.preferenceList(key).get(3);
        SimClient client = fallback.client();
        Bytes context = client.update(key, Kind.MAP, Ops.fields(Ops.at("s", Kind.SET, Ops.add("x", "y"))))
                .get();
        sim.isolate(fallback);
        sim.awaitLinks();
        client.update(key, Kind.MAP, Ops.fields(Ops.at("s", Kind.SET, Ops.remove("x"))), context)
                .get();
        client.update(key, Kind.MAP, Ops.removeField("s", Kind.SET)).get();

        sim.heal();
        sim.awaitHandoff();
        assertThat(client.r(3).fetch(key, Kind.MAP).get().byPath()).containsOnlyKeys("s", "s/y");
    }

    @Test
    void everyCompositionGivesTheSameValues() {
        List<String> types = List.of("embedded", "reference", "auto");
        for (String type : types) sim.createType(type, "datatype", "map", "composition", type);
        Random random = new Random(1);
        for (int step = 0; step < 200; step++) {
            String name = "f" + random.nextInt(6);
            Operation operation = random.nextInt(12) == 0
                    ? Ops.removeField(name, Kind.MAP)
                    : Ops.fields(Ops.at(
                            name,
                            Kind.MAP,
                            Ops.fields(
                                    Ops.at("count", Kind.COUNTER, Ops.increment(step)),
                                    Ops.at("set", Kind.SET, Ops.add("%0100d".formatted(random.nextInt(50)))))));
            SimClient client = sim.node(step % 4).client().w(3);
            Set<Map<String, String>> values = new HashSet<>();
            for (String type : types) {
                Key key = SimCluster.key(type, "k");
                client.update(
                                key,
                                Kind.MAP,
                                operation,
                                client.fetch(key, Kind.MAP, Selection.NOTHING)
                                        .get()
                                        .context())
                        .get();
                values.add(client.fetch(key, Kind.MAP).get().byPath());
            }
            assertThat(values).hasSize(1);
        }
        Key auto = SimCluster.key("auto", "k");
        assertThat(sim.primaries(auto).get(0).local(auto).isEmbedded()).isFalse();
    }
}
