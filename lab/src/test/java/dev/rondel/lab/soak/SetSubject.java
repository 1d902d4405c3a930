package dev.rondel.lab.soak;

import dev.rondel.client.Bucket;
import dev.rondel.client.Context;
import dev.rondel.client.Fetched;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** An item is two members. */
final class SetSubject extends CollectionSubject {
    SetSubject(String type, String key) {
        super(type, key);
    }

    @Override
    void add(Bucket bucket, int item) {
        bucket.set(key).addAll(membersOf(List.of(item)));
    }

    @Override
    void remove(Bucket bucket, Context seen, List<Integer> removed) {
        bucket.set(key).after(seen).removeAll(membersOf(removed));
    }

    @Override
    Fetched<List<String>> rows(Bucket bucket) {
        Fetched<Set<String>> read = bucket.set(key).fetch();
        return new Fetched<>(List.copyOf(read.value()), read.isFound(), read.context());
    }

    private static List<String> membersOf(List<Integer> items) {
        return items.stream()
                .flatMap(item -> Stream.of(firstRow(item), secondRow(item)))
                .toList();
    }
}
