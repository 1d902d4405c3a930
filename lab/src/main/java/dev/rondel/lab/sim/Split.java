package dev.rondel.lab.sim;

import static dev.rondel.lab.sim.Scenario.check;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Key;
import java.util.List;
import java.util.stream.Stream;

/** A partition that lasts while it is probed: either side must serve sloppy quorums, and refuse what needs the other. */
final class Split {
    static final Key PROBE = new Key(BucketId.of("default", "probes"), Bytes.utf8("k"));

    private Split() {}

    static void probe(Scenario run, SimNode unused) {
        run.operator.settle();
        SimCluster sim = run.sim;
        List<SimNode> primaries = sim.primaries(PROBE);
        List<SimNode> side = Stream.of(run.anyNode(), run.anyNode()).distinct().toList();
        sim.isolate(side.toArray(SimNode[]::new));
        sim.awaitLinks();
        SimNode node = run.anyNode();
        List<SimNode> near = sim.nodes().stream()
                .filter(other -> side.contains(other) == side.contains(node))
                .toList();
        if (!near.containsAll(primaries)) {
            int all = primaries.size();
            check(!node.client().pw(all).put(PROBE, "v").succeeds(), () -> node + " met pw without its primaries");
            check(!node.client().pr(all).get(PROBE).succeeds(), () -> node + " met pr without its primaries");
        }
        // Damage that comes to light now makes a replica refuse, which no promise covers.
        if (!run.hasSuffered(Harm.DESTROYS) || !run.hasSuffered(Harm.MISLEADS)) {
            Bytes written = node.client().put(PROBE, "v").get();
            node.client().atLeast(written).get(PROBE).get();
        }
        if (near.size() == 1 && sim.nodes().size() > 1) run.workloads().forEach(workload -> workload.tryAlone(node));
    }
}
