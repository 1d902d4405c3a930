package dev.rondel.lab.query;

import static dev.rondel.lab.query.Asking.BUCKET;
import static dev.rondel.lab.query.Asking.KEYS;
import static dev.rondel.lab.query.Asking.key;
import static dev.rondel.lab.query.Asking.names;
import static dev.rondel.lab.query.Asking.pairs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.SimClient;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.vnode.query.Coverage;
import dev.rondel.vnode.query.Search;
import dev.rondel.vnode.query.Slice;
import dev.rondel.vnode.query.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random writes, siblings and deletes, across an outage and a join, against a plain map. */
class IndexModelTest {
    private static final List<String> WORDS = List.of("", "\0", "\0\0", "\0\1", "a", "a\0", "a\0b", "ab", "b", "é");
    private static final List<String> NUMBERS = List.of(
            "-" + "9".repeat(300), "-100", "-99", "-10", "-9", "-1", "0", "1", "9", "10", "256", "1" + "0".repeat(255));

    private record Written(Set<String> words, Set<String> numbers) {}

    private final SortedMap<String, Written> model = new TreeMap<>();

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void indexesAndListingsMatchTheModel(long seed) {
        SimCluster sim = Asking.cluster(seed, 4);
        Random random = new Random(seed);
        churn(sim, random);
        check(sim, random);

        sim.node(3).crash();
        sim.awaitLinks();
        churn(sim, random);
        check(sim, random);

        sim.node(3).restart();
        sim.awaitHandoff();
        sim.join();
        check(sim, random);
        sim.awaitHandoff();
        check(sim, random);

        long terms = model.values().stream()
                .mapToLong(last -> last.words.size() + last.numbers.size())
                .sum();
        sim.poll("no row is left over", () -> rows(sim, "it") == 3 * terms && rows(sim, "ik") == 3L * model.size());
    }

    private static long rows(SimCluster sim, String prefix) {
        return sim.members().stream()
                .mapToLong(node -> node.disk().rows(Bytes.utf8(prefix)).size())
                .sum();
    }

    private void churn(SimCluster sim, Random random) {
        for (int i = 0; i < 120; i++) {
            String name = "k" + pick(WORDS, random) + pick(WORDS.subList(0, 5), random);
            SimClient client = pick(sim.members(), random).client();
            Written old = model.remove(name);
            Bytes seen = old == null ? null : client.r(3).get(key(name)).get().vclock();
            int dice = random.nextInt(4);
            if (dice == 0) {
                client.delete(key(name), seen).get();
                continue;
            }
            Set<String> words = new TreeSet<>(List.of(pick(WORDS, random), pick(WORDS, random)));
            Set<String> numbers = new TreeSet<>(List.of(pick(NUMBERS, random)));
            String[] entries = Stream.concat(
                            words.stream().flatMap(word -> Stream.of("w_bin", word)),
                            numbers.stream().flatMap(number -> Stream.of("n_int", number)))
                    .toArray(String[]::new);
            boolean isSibling = dice == 1 && old != null;
            client.put(key(name), Asking.content(i, entries), isSibling ? null : seen)
                    .get();
            if (isSibling) {
                words.addAll(old.words);
                numbers.addAll(old.numbers);
            }
            model.put(name, new Written(words, numbers));
        }
        sim.runFor(100);
    }

    private void check(SimCluster sim, Random random) {
        for (SimNode node : sim.members()) {
            assertThat(names(node, KEYS)).containsExactlyElementsOf(model.keySet());
            assertThat(names(node, Search.buckets(BUCKET.type()))).containsExactly("b");
            assertThat(names(node, Search.keys(BUCKET, Bytes.utf8("k\0"), Bytes.utf8("ka"), null)))
                    .containsExactlyElementsOf(model.subMap("k\0", "ka\0").keySet());
            checkRange(node, "w_bin", WORDS, Written::words, random);
            checkRange(node, "n_int", NUMBERS, Written::numbers, random);
            int least = random.nextInt(12);
            List<Slice> plan = Asking.plan(node, new Coverage.Order(BUCKET, least, null, List.of()));
            assertThat(plan).hasSizeGreaterThanOrEqualTo(least);
            assertThat(Asking.namesIn(node, KEYS, plan)).containsExactlyElementsOf(model.keySet());
        }
    }

    /** The terms are in their index's order. */
    private void checkRange(
            SimNode node, String index, List<String> terms, Function<Written, Set<String>> field, Random random) {
        int low = random.nextInt(terms.size());
        List<String> range = terms.subList(low, 1 + random.nextInt(low, terms.size()));
        List<String> expected = new ArrayList<>();
        for (String term : range) {
            model.forEach((name, last) -> {
                if (field.apply(last).contains(term)) expected.add(term + ":" + name);
            });
        }
        Search search = Asking.range(index, range.get(0), range.getLast());
        assertThat(pairs(node, search, Window.UNLIMITED)).isEqualTo(expected);
        assertThat(pairs(node, search, 1 + random.nextInt(9))).isEqualTo(expected);
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
