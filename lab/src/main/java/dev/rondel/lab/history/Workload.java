package dev.rondel.lab.history;

import static java.util.Objects.requireNonNull;

import dev.rondel.txn.Outcome;
import dev.rondel.txn.TxnId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * What clients do, in the simulator and on real processes alike: they audit a ledger, or read some of its accounts,
 * move money among a few and hold the rest. All work on one ledger until it is full, which keeps the lists short.
 */
public final class Workload {
    private static final int COMMITS_PER_LEDGER = 40;
    private static final double AUDIT_SHARE = 0.25;
    private static final double MEDDLE_SHARE = 0.15;

    private record Sent(History.Write write, Database.Change change) {}

    private final History history = new History();
    private final Map<TxnId, Sent> unknown = new ConcurrentSkipListMap<>();

    public History history() {
        return history;
    }

    /** One client's turn. */
    public void step(Database database, RandomGenerator random, Runnable done) {
        if (random.nextDouble() < AUDIT_SHARE) {
            read(database, keysOf(ledger()), _ -> done.run(), done);
        } else if (random.nextDouble() < MEDDLE_SHARE) {
            meddle(database, random, done);
        } else {
            transfer(database, random, done);
        }
    }

    /** Reads, and then writes on the condition that nothing it read has changed. */
    public void transfer(Database database, RandomGenerator random, Runnable done) {
        List<String> keys = new ArrayList<>(keysOf(ledger()));
        Collections.shuffle(keys, new Random(random.nextLong()));
        List<String> asked = keys.subList(0, random.nextInt(2, History.ACCOUNTS_PER_LEDGER + 1));
        int written = random.nextInt(1, 3);
        long amount = written == 1 ? 0 : random.nextLong(1, 100);
        Consumer<History.Read> write = read -> {
            History.Write noted = history.write(read, new LinkedHashSet<>(asked.subList(0, written)));
            Map<String, String> updates = new LinkedHashMap<>();
            for (String key : noted.appended()) {
                Account after = requireNonNull(read.accounts().get(key))
                        .after(noted.number(), updates.isEmpty() ? -amount : amount);
                updates.put(key, after.text());
            }
            TxnId id = TxnId.random(read.at(), random);
            Sent sent =
                    new Sent(noted, new Database.Change(id, read.at(), updates, asked.subList(written, asked.size())));
            unknown.put(id, sent);
            database.write(sent.change, noting(sent, done));
        };
        read(database, asked, write, done);
    }

    /** The last calls of a run, on a healed cluster: each must be repeated until it answers true. */
    public List<BiConsumer<Database, Consumer<Boolean>>> closingCalls() {
        List<BiConsumer<Database, Consumer<Boolean>>> calls = new ArrayList<>();
        unknown.forEach((id, sent) -> calls.add((database, isDone) ->
                database.status(id, noting(sent, () -> isDone.accept(!unknown.containsKey(id))))));
        IntStream.rangeClosed(0, ledger())
                .forEach(ledger -> calls.add((database, isDone) ->
                        read(database, keysOf(ledger), _ -> isDone.accept(true), () -> isDone.accept(false))));
        return calls;
    }

    /** Resends a write, or asks for its status, while it is under way or after its answer was lost. */
    private void meddle(Database database, RandomGenerator random, Runnable done) {
        List<Sent> candidates = List.copyOf(unknown.values());
        if (candidates.isEmpty()) {
            done.run();
            return;
        }
        Sent sent = candidates.get(random.nextInt(candidates.size()));
        if (random.nextBoolean()) database.write(sent.change, noting(sent, done));
        else database.status(sent.change.id(), noting(sent, done));
    }

    private Consumer<Outcome> noting(Sent sent, Runnable done) {
        return outcome -> {
            history.told(sent.write, outcome);
            if (!(outcome instanceof Outcome.Unknown)) unknown.remove(sent.change.id());
            done.run();
        };
    }

    private void read(Database database, List<String> keys, Consumer<History.Read> then, Runnable otherwise) {
        long began = history.tick();
        Consumer<Database.Snapshot> note = snapshot -> {
            Map<String, Account> accounts = new TreeMap<>();
            for (int i = 0; i < keys.size(); i++)
                accounts.put(keys.get(i), Account.parse(snapshot.values().get(i)));
            then.accept(history.read(began, snapshot.at(), accounts));
        };
        database.read(keys, answer -> answer.ifPresentOrElse(note, otherwise));
    }

    private int ledger() {
        return history.commits() / COMMITS_PER_LEDGER;
    }

    public static List<String> keysOf(int ledger) {
        return IntStream.range(0, History.ACCOUNTS_PER_LEDGER)
                .mapToObj(account -> "ledger" + ledger + "-" + account)
                .toList();
    }
}
