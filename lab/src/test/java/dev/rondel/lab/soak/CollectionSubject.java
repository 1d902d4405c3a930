package dev.rondel.lab.soak;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.rondel.client.Bucket;
import dev.rondel.client.Context;
import dev.rondel.client.Fetched;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;

/** A data type in which each item is two rows, written by one update. A read that shows only one saw part of it. */
abstract class CollectionSubject extends Subject {
    /** With this much, a value of a usual size goes by reference unless it is told not to. */
    private static final String PADDING = "-".repeat(60);

    private static final double DELETE_SHARE = 0.05;
    private static final double REMOVED_SHARE = 0.1;

    private final Items items = new Items();

    CollectionSubject(String type, String key) {
        super(type, key);
    }

    static String firstRow(int item) {
        return item + ".a" + PADDING;
    }

    static String secondRow(int item) {
        return item + ".b" + PADDING;
    }

    abstract void add(Bucket bucket, int item);

    abstract void remove(Bucket bucket, Context seen, List<Integer> removed);

    abstract Fetched<List<String>> rows(Bucket bucket);

    @Override
    final void step(Bucket bucket, boolean isStrict, RandomGenerator random) {
        if (random.nextBoolean()) {
            int item = items.next();
            add(bucket, item);
            items.added(item, isStrict);
            return;
        }
        long horizon = isStrict ? items.now() : Items.NOTHING;
        Fetched<List<String>> read = rows(bucket);
        Set<Integer> shown = itemsIn(read.value());
        items.check(horizon, shown);
        boolean deletes = random.nextDouble() < DELETE_SHARE;
        List<Integer> removed = shown.stream()
                .filter(item -> deletes || random.nextDouble() < REMOVED_SHARE)
                .toList();
        if (removed.isEmpty()) return;
        items.removing(removed);
        if (deletes) bucket.dataType(key).after(read.context()).delete();
        else remove(bucket, read.context(), removed);
        items.removed(removed, isStrict);
    }

    @Override
    final void audit(Bucket bucket) {
        items.settle();
        items.check(items.now(), itemsIn(rows(bucket).value()));
    }

    static Set<Integer> itemsIn(List<String> rows) {
        Map<Integer, Long> counts = rows.stream()
                .collect(groupingBy(row -> Integer.valueOf(row.substring(0, row.indexOf('.'))), counting()));
        counts.forEach((item, count) -> {
            if (count != 2) throw new Violation("a read shows part of item " + item);
        });
        return counts.keySet();
    }
}
