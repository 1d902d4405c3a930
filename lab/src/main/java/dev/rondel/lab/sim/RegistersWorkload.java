package dev.rondel.lab.sim;

import static dev.rondel.lab.sim.Scenario.check;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.vnode.Key;
import java.util.List;
import java.util.Set;

/** Each update gives all the registers of a hashed map one value, so a read that shows two values has seen part of one. */
final class RegistersWorkload implements Workload {
    private static final List<String> NAMES = List.of("a", "b", "c", "d");

    private final Scenario run;
    private final Key key;
    private final List<Key> shards;
    private int updates;

    RegistersWorkload(Scenario run, Key key) {
        this.run = run;
        this.key = key;
        shards = run.sim.storedKeys(key);
    }

    @Override
    public List<Key> storedKeys() {
        return shards;
    }

    @Override
    public void step() {
        if (run.chance(0.5)) {
            run.send(client -> client.fetch(key, Kind.MAP), this::checkIsWhole);
            return;
        }
        Operation assign = Ops.assign("v" + updates++);
        List<Operation.FieldUpdate> assignments =
                NAMES.stream().map(name -> Ops.at(name, Kind.REGISTER, assign)).toList();
        Operation all = run.chance(0.15) ? new Operation.Clear() : new Operation.Fields(List.of(), assignments);
        run.send(client -> client.update(key, Kind.MAP, all), _ -> {});
    }

    @Override
    public void checkFinal() {
        checkIsWhole(run.insist(node -> node.client().fetch(key, Kind.MAP)));
    }

    private void checkIsWhole(Fetched map) {
        boolean isWhole =
                map.names().equals(NAMES) && Set.copyOf(map.byPath().values()).size() == 1;
        check(isWhole || map.names().isEmpty(), () -> key + " shows part of an update: " + map.byPath());
    }
}
