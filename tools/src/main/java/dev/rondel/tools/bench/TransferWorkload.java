package dev.rondel.tools.bench;

import com.google.protobuf.ByteString;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * Moves one unit between two accounts chosen uniformly: reads both, writes both, and starts again if either has
 * changed. A client keeps to its transfer until that commits, so one that starves shows in the fewest commits.
 */
public final class TransferWorkload implements Workload {
    private static final long OPENING_BALANCE = 1_000_000;

    private static final class Client {
        long commits;
    }

    private final TransactionalStore store;
    private final int accounts;
    private final SplittableRandom random = new SplittableRandom();
    private final List<Client> clients = new ArrayList<>();
    private final Deque<Client> idle = new ArrayDeque<>();
    /** For each account, the net of the transfers that were acknowledged. */
    private final long[] moved;
    /** For each account, how many of its writes ended with no outcome. */
    private final int[] inDoubt;

    private long retries;

    public TransferWorkload(TransactionalStore store, int accounts) {
        this.store = store;
        this.accounts = accounts;
        moved = new long[accounts];
        inDoubt = new int[accounts];
    }

    @Override
    public Steps preload() {
        return Steps.upTo(accounts, account -> store.put(text(account), text(OPENING_BALANCE), ByteString.EMPTY));
    }

    @Override
    public CompletableFuture<?> next() {
        Client client = idle.isEmpty() ? newClient() : idle.remove();
        int from = random.nextInt(accounts);
        return transfer(from, (from + random.nextInt(1, accounts)) % accounts).whenComplete((_, failure) -> {
            if (failure == null) client.commits++;
            idle.add(client);
        });
    }

    @Override
    public void resetFigures() {
        retries = 0;
        clients.clear();
        idle.clear();
    }

    @Override
    public SortedMap<String, Long> figures() {
        var commits = clients.stream().mapToLong(client -> client.commits).summaryStatistics();
        return new TreeMap<>(Map.of(
                "fewest_commits_of_a_client",
                commits.getMin(),
                "most_commits_of_a_client",
                commits.getMax(),
                "retries",
                retries));
    }

    /** Each balance must match what was acknowledged, and the read that completes them checks the total. */
    @Override
    public Steps checks() {
        Map<Integer, Long> changes = new HashMap<>();
        return Steps.upTo(
                accounts,
                account -> store.read(List.of(text(account))).thenAccept(found -> {
                    long change = balance(found.values().get(0)) - OPENING_BALANCE;
                    if (Math.abs(change - moved[account]) > inDoubt[account])
                        throw new WrongAnswerException(
                                "account %d has changed by %d, not %d".formatted(account, change, moved[account]));
                    changes.put(account, change);
                    long drift = changes.size() < accounts
                            ? 0
                            : changes.values().stream()
                                    .mapToLong(Long::longValue)
                                    .sum();
                    if (drift != 0) throw new WrongAnswerException("the total has changed by " + drift);
                }));
    }

    private Client newClient() {
        Client client = new Client();
        clients.add(client);
        return client;
    }

    private CompletableFuture<Boolean> transfer(int from, int to) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        attempt(from, to, done);
        return done;
    }

    /** Retries complete one future, as a chain of them would be as deep as they are many. */
    private void attempt(int from, int to, CompletableFuture<Boolean> done) {
        List<ByteString> keys = List.of(text(from), text(to));
        var _ = store.read(keys)
                .thenCompose(seen -> {
                    List<ByteString> after = List.of(
                            text(balance(seen.values().get(0)) - 1),
                            text(balance(seen.values().get(1)) + 1));
                    inDoubt[from]++;
                    inDoubt[to]++;
                    return store.replace(keys, after, seen.time());
                })
                .whenComplete((committed, failure) -> {
                    if (failure != null) {
                        done.completeExceptionally(failure);
                        return;
                    }
                    inDoubt[from]--;
                    inDoubt[to]--;
                    if (committed) {
                        moved[from]--;
                        moved[to]++;
                        done.complete(true);
                    } else {
                        retries++;
                        attempt(from, to, done);
                    }
                });
    }

    private static long balance(ByteString value) {
        if (value.isEmpty()) throw new WrongAnswerException("an account was not found");
        return Long.parseLong(value.toStringUtf8());
    }

    private static ByteString text(long number) {
        return ByteString.copyFromUtf8(Long.toString(number));
    }
}
