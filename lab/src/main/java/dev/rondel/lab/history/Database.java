package dev.rondel.lab.history;

import dev.rondel.txn.Outcome;
import dev.rondel.txn.TxnId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A cluster as a client sees it. Each call goes to any node, and is answered once, perhaps within the call. */
public interface Database {
    /** The values are in the order asked, and empty for a key that has none. */
    record Snapshot(long at, List<String> values) {}

    record Change(TxnId id, long condition, Map<String, String> updates, List<String> holds) {}

    /** Reads with no time. The answer is empty after any failure. */
    void read(List<String> keys, Consumer<Optional<Snapshot>> answer);

    /** The answer is unknown after any failure. */
    void write(Change change, Consumer<Outcome> answer);

    void status(TxnId id, Consumer<Outcome> answer);
}
