package dev.rondel.lab.history;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The value of one key: a balance, and the numbers of the transactions that wrote it, in order.
 *
 * <p>The list makes every read show the key's whole history, so dependencies need no search (Kingsbury and Alvaro,
 * "Elle", 2020).
 */
record Account(long balance, List<Integer> writers) {
    static final Account EMPTY = new Account(0, List.of());

    /** The empty text stands for a key with no value. */
    static Account parse(String text) {
        if (text.isEmpty()) return EMPTY;
        String[] words = text.split(" ", -1);
        return new Account(
                Long.parseLong(words[0]),
                Stream.of(words).skip(1).map(Integer::valueOf).toList());
    }

    Account after(int writer, long amount) {
        return new Account(
                balance + amount,
                Stream.concat(writers.stream(), Stream.of(writer)).toList());
    }

    String text() {
        return balance + writers.stream().map(writer -> " " + writer).collect(Collectors.joining());
    }
}
