package dev.rondel.lab.large;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.Fetched;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.StoredObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every composition and placement gives the same answers on the same history. */
class LayoutsAgreeTest {
    private static final int HISTORIES = 12;
    private static final int UPDATES = 25;
    private static final List<String> LAYOUTS =
            List.of("embedded", "reference", "auto", "hashed-auto", "hashed-reference");

    private final SimCluster sim = new SimCluster(1).form(4);

    @ParameterizedTest
    @EnumSource(names = {"SET", "GSET", "MAP"})
    void onRandomHistories(Kind kind) {
        String type = kind.name().toLowerCase(Locale.ROOT);
        for (String layout : LAYOUTS.subList(0, 3)) sim.createType(layout, "datatype", type, "composition", layout);
        sim.createType("hashed-auto", "datatype", type, "placement", "hashed", "shards", 3);
        sim.createType(
                "hashed-reference", "datatype", type, "placement", "hashed", "shards", 7, "composition", "reference");
        for (int seed = 0; seed < HISTORIES; seed++) play(kind, seed);
    }

    private void play(Kind kind, int seed) {
        Random random = new Random(seed);
        // What an old context leaves of a counter depends on which actors counted, in any layout.
        boolean usesOldContexts = seed % 2 == 0;
        Histories histories = new Histories(random, !usesOldContexts);
        List<Key> keys = LAYOUTS.stream()
                .map(layout -> SimCluster.key(layout, "k" + seed))
                .toList();
        List<Map<Key, Bytes>> contexts = new ArrayList<>();
        for (int step = 0; step < UPDATES; step++) {
            SimNode node = sim.node(random.nextInt(4));
            Operation operation = histories.update(kind);
            Map<Key, Bytes> seen = contexts.isEmpty() || random.nextBoolean()
                    ? Map.of()
                    : contexts.get(usesOldContexts ? random.nextInt(contexts.size()) : contexts.size() - 1);
            String where = "history %d, step %d: %s".formatted(seed, step, operation);
            agree(keys, where, key -> {
                Pending<Bytes> update = node.client().w(3).update(key, kind, operation, seen.get(key));
                return update.succeeds() ? "done" : refusal(update.failure());
            });
            Map<Key, Bytes> now = new HashMap<>();
            agree(keys, where, key -> {
                StoredObject object = node.client().get(key).get();
                if (object.vclock() != null) now.put(key, object.vclock());
                return List.of(object.holdsDataType(), object.vclock() == null);
            });
            contexts.add(now);
            for (Selection selection : List.of(Selection.ALL, histories.selection(kind), histories.selection(kind))) {
                agree(keys, where + ", then " + selection, key -> pages(node, key, kind, selection));
            }
        }
    }

    /** A hashed update that is wrong in two shards may be refused for either. */
    private static String refusal(Failure failure) {
        assertThat(failure.reason()).isIn(Failure.Reason.NOT_PRESENT, Failure.Reason.REFUSED);
        return "refused";
    }

    private static List<Object> pages(SimNode node, Key key, Kind kind, Selection selection) {
        Fetched page = node.client().fetch(key, kind, selection).get();
        List<Object> shown = new ArrayList<>(List.of(page.found(), page.context() == null, page.elements()));
        boolean isByName = selection.children() instanceof Selection.Named named
                && !named.fields().isEmpty();
        if (!isByName) shown.add(page.count());
        if (page.continuation() != null && selection.children() instanceof Selection.Range range) {
            Selection.Range rest = new Selection.Range(
                    range.start(), range.end(), range.reverse(), range.maxResults(), page.continuation());
            shown.add(pages(node, key, kind, new Selection(selection.path(), rest)));
        }
        return shown;
    }

    private static void agree(List<Key> keys, String where, Function<Key, Object> request) {
        Object expected = request.apply(keys.get(0));
        for (Key key : keys.subList(1, keys.size())) {
            assertThat(request.apply(key)).as("%s in %s", key.bucket(), where).isEqualTo(expected);
        }
    }
}
