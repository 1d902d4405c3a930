package dev.rondel.lab.sim;

import dev.rondel.crdt.Kind;
import dev.rondel.vnode.Key;
import java.util.List;

/** Increments, whose sum must lie between what was acknowledged and what was attempted. */
final class CounterWorkload implements Workload {
    private final Scenario run;
    private final Key key;
    private long attempted;
    private long acknowledged;

    CounterWorkload(Scenario run, Key key) {
        this.run = run;
        this.key = key;
    }

    @Override
    public List<Key> storedKeys() {
        return List.of(key);
    }

    @Override
    public void step() {
        if (run.chance(0.3)) {
            long floor = acknowledged;
            run.send(
                    client -> client.fetch(key, Kind.COUNTER),
                    read -> check(run.readsSeeAllAcknowledged() ? floor : 0, read));
            return;
        }
        attempted++;
        run.send(client -> client.update(key, Kind.COUNTER, Ops.increment(1)), _ -> acknowledged++);
    }

    @Override
    public void checkFinal() {
        for (SimNode replica : run.sim.primaries(key)) check(acknowledged, replica.localValue(key, Kind.COUNTER));
    }

    private void check(long floor, Fetched read) {
        Scenario.check(
                floor <= read.number() && read.number() <= attempted,
                () -> "%s is %d, outside %d to %d".formatted(key, read.number(), floor, attempted));
    }
}
