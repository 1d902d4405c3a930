package dev.rondel.server.stats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Kind;
import dev.rondel.ring.sim.SimLoop;
import dev.rondel.ring.sim.Simulation;
import dev.rondel.vnode.Counts;
import org.junit.jupiter.api.Test;

class StatsTest {
    @Test
    void forgetsAllButTotalsAfterAMinute() {
        Simulation simulation = new Simulation(1);
        Stats stats = new Stats(new SimLoop(simulation), new Counts());
        for (int micros = 1; micros <= 100; micros++) stats.served(Stats.Access.GET, Kind.OBJECT, micros);
        simulation.runFor(45_000);
        stats.served(Stats.Access.PUT, Kind.MAP, -5);
        assertThat(stats.snapshot())
                .containsEntry("node_gets", 100L)
                .containsEntry("node_get_fsm_time_median", 50L)
                .containsEntry("node_get_fsm_time_99", 99L)
                .containsEntry("node_get_fsm_time_100", 100L);

        simulation.runFor(20_000);
        assertThat(stats.snapshot())
                .containsEntry("node_gets", 0L)
                .containsEntry("node_gets_total", 100L)
                .containsEntry("node_get_fsm_time_100", 0L)
                .containsEntry("node_puts_map", 1L);
    }
}
