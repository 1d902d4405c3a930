package dev.rondel.lab.fuzz;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.lab.formats.VirtualCluster;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.sim.SimLoop;
import dev.rondel.ring.sim.SimNetwork;
import dev.rondel.ring.sim.Simulation;
import java.util.ArrayList;
import java.util.List;

/** The events of a metadata journal, which a node replays as it starts. */
final class EventsTarget implements Target {
    private static final int EVENTS_PER_SEED = 40;

    @Override
    public List<Bytes> seeds() {
        return Filled.CLUSTER.images().stream()
                .map(node -> {
                    Encoder seed = new Encoder();
                    node.journal().stream().limit(EVENTS_PER_SEED).forEach(seed::bytes);
                    return seed.toBytes();
                })
                .toList();
    }

    @Override
    public boolean accepts(Bytes input) {
        Simulation simulation = new Simulation(0);
        SimLoop loop = new SimLoop(simulation);
        NodeId self = Filled.CLUSTER.images().get(0).id();
        try {
            List<Bytes> events = new ArrayList<>();
            for (Decoder in = new Decoder(input); in.hasMore(); ) events.add(in.bytes());
            return new Cluster(
                                    self,
                                    8,
                                    loop,
                                    new SimNetwork(simulation).attach(self, loop),
                                    VirtualCluster.journal(events, loop))
                            .state()
                            .epoch()
                    > 0;
        } catch (MalformedException | IllegalStateException refusedToStart) {
            return false;
        }
    }
}
