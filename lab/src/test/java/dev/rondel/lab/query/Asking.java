package dev.rondel.lab.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.query.Coverage;
import dev.rondel.vnode.query.Hit;
import dev.rondel.vnode.query.Hits;
import dev.rondel.vnode.query.Listing;
import dev.rondel.vnode.query.Search;
import dev.rondel.vnode.query.Slice;
import dev.rondel.vnode.query.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Short ways to write and to query the bucket {@code b} of a simulated cluster. */
public final class Asking {
    static final BucketId BUCKET = BucketId.of("plain", "b");
    public static final Search KEYS = Search.keys(BUCKET);
    static final Search TAGS = range("tag_bin", "", "~");

    private Asking() {}

    static SimCluster cluster(long seed, int nodes, String... settings) {
        SimCluster sim = new SimCluster(seed, settings).form(nodes);
        sim.createType("plain");
        return sim;
    }

    public static Key key(String name) {
        return new Key(BUCKET, Bytes.utf8(name));
    }

    static Search range(String index, String min, String max) {
        return Search.terms(BUCKET, Bytes.utf8(index), Bytes.utf8(min), Bytes.utf8(max), null);
    }

    /** The entries are indexes and terms in turn. */
    static Content content(long micros, String... entries) {
        List<Content.Pair> terms = IntStream.range(0, entries.length / 2)
                .mapToObj(i -> new Content.Pair(Bytes.utf8(entries[2 * i]), Bytes.utf8(entries[2 * i + 1])))
                .toList();
        return new Content(Bytes.utf8("v"), null, null, null, List.of(), List.of(), terms, false, micros);
    }

    public static Bytes tag(SimNode node, String name, @Nullable Bytes vclock, String... tags) {
        String[] entries =
                Stream.of(tags).flatMap(tag -> Stream.of("tag_bin", tag)).toArray(String[]::new);
        return node.client()
                .put(key(name), content(node.loop().wallMicros(), entries), vclock)
                .get();
    }

    /** Stores keys long enough that a listing of a few hundred takes several steps, and gives them in order. */
    static List<String> fill(SimCluster sim, int count) {
        List<String> names = IntStream.range(0, count)
                .mapToObj(i -> "%04d".formatted(i) + "-".repeat(2000))
                .toList();
        names.stream()
                .map(name -> sim.node(0).client().put(key(name), "v"))
                .toList()
                .forEach(Pending::get);
        sim.runFor(100);
        return names;
    }

    static Listing open(SimNode node, Search search, Window window) {
        return node.data().queries().search(search, window);
    }

    static Pending<Hits> next(SimNode node, Listing listing) {
        return node.client().request(listing::next);
    }

    /** All that is left, as one batch. */
    static Hits rest(SimNode node, Listing listing) {
        List<Hit> hits = new ArrayList<>();
        while (true) {
            Hits batch = next(node, listing).get();
            hits.addAll(batch.hits());
            if (batch.isLast()) return new Hits(hits, true, batch.continuation());
        }
    }

    static List<String> names(Hits hits) {
        return hits.hits().stream().map(hit -> hit.name().toUtf8()).toList();
    }

    public static List<String> names(SimNode node, Search search) {
        return names(rest(node, open(node, search, Window.all(0))));
    }

    /** Each as {@code TERM:KEY}, read in pages of the given size. */
    static List<String> pairs(SimNode node, Search search, long pageSize) {
        List<String> pairs = new ArrayList<>();
        Bytes continuation = null;
        do {
            Hits page = rest(node, open(node, search, new Window(null, continuation, pageSize, 0)));
            continuation = page.continuation();
            assertThat(continuation != null)
                    .as("a continuation")
                    .isEqualTo(page.hits().size() == pageSize);
            page.hits()
                    .forEach(hit ->
                            pairs.add(hit.term().toUtf8() + ":" + hit.name().toUtf8()));
        } while (continuation != null);
        return pairs;
    }

    public static List<String> tags(SimNode node) {
        return pairs(node, TAGS, Window.UNLIMITED);
    }

    static List<Slice> plan(SimNode node, Coverage.Order order) {
        return node
                .client()
                .<List<Coverage.Stop>>request(reply -> node.data().queries().plan(order, reply))
                .get()
                .stream()
                .map(stop -> Slice.of(stop.slice().toBytes()))
                .toList();
    }

    static List<String> namesIn(SimNode node, Search search, List<Slice> slices) {
        return slices.stream()
                .flatMap(slice ->
                        names(rest(node, open(node, search, new Window(slice, null, Window.UNLIMITED, 0)))).stream())
                .sorted()
                .toList();
    }
}
