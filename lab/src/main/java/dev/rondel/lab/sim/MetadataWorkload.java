package dev.rondel.lab.sim;

import static dev.rondel.lab.sim.Scenario.check;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Outcome;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Each change adds its number to one entry of the agreed log, so every node's copy shows the order of them all. */
final class MetadataWorkload implements Workload {
    private static final String ENTRY = "lab/changes";

    private final Scenario run;
    private final Map<String, Outcome> outcomes = new TreeMap<>();
    private String longestSeen = "";
    private int sent;

    MetadataWorkload(Scenario run) {
        this.run = run;
    }

    @Override
    public void step() {
        SimNode node = run.anyNode();
        if (!run.serves(node)) return;
        look(node);
        if (run.chance(0.4)) change(node, _ -> {});
    }

    @Override
    public void tryAlone(SimNode node) {
        int healings = run.healings();
        change(
                node,
                outcome ->
                        check(!outcome.isDone() || run.healings() != healings, () -> node + " changed metadata alone"));
    }

    private void change(SimNode node, Consumer<Outcome> then) {
        String mark = "[" + sent++ + "]";
        Function<ClusterState, @Nullable Bytes> author =
                state -> Bytes.utf8(changesIn(state).contains(mark) ? changesIn(state) : changesIn(state) + mark);
        Consumer<Outcome> note = outcome -> {
            outcomes.put(mark, outcome);
            check(outcome.isDone() || run.hasSuffered(Harm.DISRUPTS), () -> "with no fault, " + outcome);
        };
        Pending<Outcome> request = node.client().request(reply -> node.cluster().setEntry(ENTRY, author, reply::ok));
        run.follow(node, request).then(note.andThen(then), _ -> {});
    }

    private void look(SimNode node) {
        String seen = changesIn(node.cluster().state());
        check(
                seen.startsWith(longestSeen) || longestSeen.startsWith(seen),
                () -> "the metadata has forked: " + seen + " and " + longestSeen);
        if (seen.length() > longestSeen.length()) longestSeen = seen;
    }

    @Override
    public void checkFinal() {
        run.operator.settle();
        for (SimNode node : run.sim.nodes()) {
            look(node);
            check(changesIn(node.cluster().state()).equals(longestSeen), () -> node + " has lost metadata");
        }
        outcomes.forEach((mark, outcome) -> check(
                outcome.kind() == Outcome.Kind.UNKNOWN || outcome.isDone() == longestSeen.contains(mark),
                () -> "change " + mark + " was answered with " + outcome + ", but the log has " + longestSeen));
    }

    private static String changesIn(ClusterState state) {
        return state.entries().getOrDefault(ENTRY, Bytes.EMPTY).toUtf8();
    }
}
