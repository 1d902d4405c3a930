package dev.rondel.lab.soak;

import static java.util.stream.Collectors.toSet;

import dev.rondel.client.Bucket;
import dev.rondel.client.Content;
import dev.rondel.client.Context;
import dev.rondel.client.Siblings;
import dev.rondel.lab.process.Patience;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;

/** An object whose items are its siblings. Each has an index term, so an index query is another way to read them. */
final class ObjectSubject extends Subject {
    private static final String INDEX = "item_bin";
    private static final int VALUE_BYTES = 2000;

    private final Items items = new Items();

    ObjectSubject(String type, String key) {
        super(type, key);
    }

    @Override
    void step(Bucket bucket, boolean isStrict, RandomGenerator random) {
        switch (random.nextInt(6)) {
            case 0, 1 -> put(bucket, Context.NONE, isStrict);
            case 2 -> items.check(items.settledAt(), indexed(bucket));
            default -> replace(bucket, isStrict, random.nextBoolean());
        }
    }

    @Override
    void audit(Bucket bucket) {
        items.settle();
        items.check(items.now(), itemsIn(bucket.object(key).get()));
        // A query asks one replica, which the read may only just have sent to catch up.
        Patience.await("the index to match " + this)
                .until(() -> itemsIn(bucket.object(key).get()).equals(indexed(bucket)));
    }

    private void put(Bucket bucket, Context seen, boolean isStrict) {
        int item = items.next();
        bucket.object(key).put(Content.text(valueOf(item)).withIndex(INDEX, key + "/" + item), seen);
        items.added(item, isStrict);
    }

    /** Overwrites or deletes the siblings that a read shows. */
    private void replace(Bucket bucket, boolean isStrict, boolean deletes) {
        long horizon = isStrict ? items.now() : Items.NOTHING;
        Siblings read = bucket.object(key).get();
        Set<Integer> shown = itemsIn(read);
        items.check(horizon, shown);
        if (shown.isEmpty()) return;
        items.removing(shown);
        if (deletes) bucket.object(key).delete(read.context());
        else put(bucket, read.context(), isStrict);
        items.removed(shown, isStrict);
    }

    private Set<Integer> itemsIn(Siblings read) {
        Set<Integer> shown = new HashSet<>();
        for (Content sibling : read.values()) {
            int item = itemOf(sibling.indexes().getOrDefault(INDEX, List.of("")).get(0));
            if (!sibling.text().equals(valueOf(item))) throw new Violation("item " + item + " is " + sibling.text());
            if (!shown.add(item)) throw new Violation("item " + item + " is two siblings");
        }
        return shown;
    }

    private Set<Integer> indexed(Bucket bucket) {
        return bucket.index(INDEX).between(key + "/", key + "/~").stream()
                .map(entry -> itemOf(entry.term().toStringUtf8()))
                .collect(toSet());
    }

    private int itemOf(String term) {
        if (!term.startsWith(key + "/")) throw new Violation("the term '" + term + "' was never sent");
        return Integer.parseInt(term.substring(key.length() + 1));
    }

    private String valueOf(int item) {
        String word = key + "/" + item + " ";
        return word.repeat(VALUE_BYTES / word.length());
    }
}
