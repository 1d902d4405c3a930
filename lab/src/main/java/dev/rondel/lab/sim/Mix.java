package dev.rondel.lab.sim;

import dev.rondel.ring.sim.Simulation;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * What one seed has picked. Most runs are short, on a small ring and in memory, so that many can be afforded.
 *
 * @param victim the number of the one node that may lose what it had synced
 * @param onFiles the numbers of the nodes that run the production store
 * @param syncsByInterval whether all stores report writes durable before their fsync
 * @param isStrict whether quorums are majorities of primaries. A run that destroys a disk needs that to lose nothing.
 */
record Mix(
        int size,
        int rounds,
        List<String> settings,
        List<Feature> features,
        List<Fault> faults,
        int victim,
        Set<Integer> onFiles,
        boolean syncsByInterval,
        boolean isStrict) {

    static Mix of(long seed) {
        Simulation dice = new Simulation(~seed);
        int size = dice.pick(List.of(1, 2, 3, 3, 3, 3, 3, 4, 4, 5));
        int victim = dice.random().nextInt(size);
        Set<Integer> onFiles = new TreeSet<>();
        if (dice.chance(0.02))
            onFiles.addAll(dice.chance(0.1) ? IntStream.range(0, size).boxed().toList() : List.of(victim));
        boolean syncsByInterval = onFiles.isEmpty() && dice.chance(0.03);
        List<Feature> features = syncsByInterval ? List.of(Feature.TRANSACTIONS, Feature.METADATA) : features(dice);
        List<Fault> faults = new ArrayList<>(faults(dice, size >= 3 && dice.chance(0.4)));
        if (!onFiles.isEmpty() && size >= 3) for (Fault fault : Fault.OF_FILES) if (dice.chance(0.5)) faults.add(fault);
        // Hints alone must then make replicas equal. A write amid a reaping would leave a difference that none names.
        boolean isPassive = !has(faults, Harm.FORGETS) && dice.chance(0.7);
        List<String> settings = List.of(
                "ring_size=" + (dice.chance(0.01) ? 64 : dice.chance(0.05) ? 16 : 8),
                "transfer_limit=" + dice.pick(List.of(1, 2)),
                "delete_mode=" + (isPassive ? "keep" : dice.pick(List.of("immediate", "immediate", "500ms"))),
                "anti_entropy=" + (isPassive ? "passive" : "active"));
        int rounds = dice.chance(0.02) ? 40 : dice.random().nextInt(4, 13);
        boolean isStrict = has(faults, Harm.DESTROYS) || (size >= 3 && dice.chance(0.3));
        return new Mix(size, rounds, settings, features, faults, victim, onFiles, syncsByInterval, isStrict);
    }

    boolean mayDisrupt() {
        return has(faults, Harm.DISRUPTS);
    }

    private static List<Feature> features(Simulation dice) {
        if (dice.chance(0.05)) return List.of(Feature.values());
        Set<Feature> features = EnumSet.of(dice.pick(List.of(Feature.values())));
        for (Feature feature : Feature.values())
            if (dice.chance(feature == Feature.TRANSACTIONS ? 0.25 : 0.15)) features.add(feature);
        return List.copyOf(features);
    }

    private static List<Fault> faults(Simulation dice, boolean mayDestroy) {
        double share = dice.pick(List.of(0.08, 0.15, 0.3));
        return Fault.ALL.stream()
                .filter(fault ->
                        fault.harms().contains(Harm.DESTROYS) ? mayDestroy && dice.chance(0.25) : dice.chance(share))
                .toList();
    }

    private static boolean has(List<Fault> faults, Harm harm) {
        return faults.stream().anyMatch(fault -> fault.harms().contains(harm));
    }

    /** How few members, or how low an n_val, the run can bear. */
    int fewestReplicas() {
        return isStrict ? 3 : 1;
    }

    /** Its choices in words, for the trace and the tally. */
    List<String> traits() {
        List<String> traits = new ArrayList<>(settings);
        traits.add(size + " nodes");
        traits.add(isStrict ? "strict quorums" : "sloppy quorums");
        if (!onFiles.isEmpty()) traits.add("the store on files");
        if (syncsByInterval) traits.add("storage.sync=interval");
        return traits;
    }
}
