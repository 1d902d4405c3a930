package dev.rondel.lab.soak;

import static java.util.stream.Collectors.toMap;

import dev.rondel.lab.history.Database;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.TxnId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Lets each round's history start from empty ledgers on the same keys, so that neither it nor the store grows. A value
 * carries its round, and that of another round reads as empty: if one came back, the checker would see a stale read.
 */
record RoundDatabase(Database database, int round) implements Database {
    @Override
    public void read(List<String> keys, Consumer<Optional<Snapshot>> answer) {
        database.read(keys, read -> answer.accept(read.map(this::ofThisRound)));
    }

    @Override
    public void write(Change change, Consumer<Outcome> answer) {
        Map<String, String> updates = change.updates().entrySet().stream()
                .collect(toMap(Map.Entry::getKey, update -> label() + update.getValue()));
        database.write(new Change(change.id(), change.condition(), updates, change.holds()), answer);
    }

    @Override
    public void status(TxnId id, Consumer<Outcome> answer) {
        database.status(id, answer);
    }

    private Snapshot ofThisRound(Snapshot snapshot) {
        return new Snapshot(
                snapshot.at(),
                snapshot.values().stream()
                        .map(value -> value.startsWith(label()) ? value.substring(label().length()) : "")
                        .toList());
    }

    private String label() {
        return round + ":";
    }
}
