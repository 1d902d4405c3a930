package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.ring.Loop;
import dev.rondel.storage.Store;
import dev.rondel.txn.TxnId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The locks that this node has granted, and who is waiting for them.
 *
 * <p>Conflicts end by age ("wait-die", Rosenkrantz, Stearns and Lewis, 1978): a transaction waits only for a younger
 * one, or for one that has its verdict, so no cycle can form and the oldest is never turned away.
 */
final class Locks {
    /** How long a writer has, from being granted a lock, to get its decision here. */
    private static final long PATIENCE_MILLIS = 1_000;

    private static final int BYTES_PER_EXTRA_MILLI = 8 << 10;

    /** Keeps the replicas of a key from all proposing at once. */
    private static final long STAGGER_MILLIS = 200;

    private static final Failure DECIDED = Failure.of(Failure.Reason.UNAVAILABLE, "the transaction has been decided");

    /** A transaction's locks. */
    private static final class Holding {
        final List<Lock> locks = new ArrayList<>(2);
        final List<Reply<Done>> watchers = new ArrayList<>(0);
        long dueMillis;
    }

    /**
     * A prepare that is not yet answered.
     *
     * @param wake told when it should be judged again, or why it cannot be
     */
    private record Waiter(Claimant claimant, Map<Bytes, Step> steps, TxnId blocker, Reply<Done> wake) {}

    /** What stands between a transaction and its locks. */
    sealed interface Obstacle {
        record None() implements Obstacle {}

        record Refuse() implements Obstacle {}

        record WaitFor(TxnId holder) implements Obstacle {}
    }

    private final Loop loop;
    private final Predicate<TxnId> hasVerdict;
    private final Map<Bytes, List<Lock>> byAddress = new HashMap<>();
    private final Map<TxnId, Holding> holdings = new LinkedHashMap<>();
    private final List<Waiter> waiters = new ArrayList<>();

    Locks(Loop loop, Store store, Predicate<TxnId> hasVerdict) {
        this.loop = loop;
        this.hasVerdict = hasVerdict;
        try (Cursor rows = Table.LOCKS.scanFrom(store, Bytes.EMPTY)) {
            while (rows.next()) remember(Lock.of(rows.value()));
        }
        holdings.values().forEach(holding -> holding.dueMillis = loop.nowMillis());
    }

    List<Lock> heldBy(TxnId id) {
        Holding holding = holdings.get(id);
        return holding == null ? List.of() : holding.locks;
    }

    Set<TxnId> holders() {
        return holdings.keySet();
    }

    Obstacle obstacleTo(Claimant claimant, List<Step> steps) {
        TxnId blocker = null;
        for (Step step : steps) {
            for (Lock lock : byAddress.getOrDefault(step.address(), List.of())) {
                Claimant other = lock.claimant();
                if (other.id().equals(claimant.id())) {
                    if (other.effects() != claimant.effects()) return new Obstacle.Refuse();
                } else if (step.excludes(lock.step())) {
                    if (other.isOlderThan(claimant) && !hasVerdict.test(other.id())) return new Obstacle.Refuse();
                    blocker = other.id();
                }
            }
            // Or a stream of younger transactions could keep an older one from ever finding all its keys free.
            for (Waiter waiter : waiters) {
                if (!waiter.claimant.isOlderThan(claimant)
                        || waiter.claimant.id().equals(claimant.id())) continue;
                Step wanted = waiter.steps.get(step.address());
                if (wanted != null && wanted.excludes(step)) return new Obstacle.Refuse();
            }
        }
        return blocker == null ? new Obstacle.None() : new Obstacle.WaitFor(blocker);
    }

    void enqueue(Claimant claimant, List<Step> steps, TxnId blocker, Reply<Done> wake) {
        Map<Bytes, Step> byKey = new HashMap<>();
        for (Step step : steps) byKey.put(step.address(), step);
        waiters.add(new Waiter(claimant, byKey, blocker, wake));
    }

    /** Adds the lock, whatever else is held, unless it is held already. */
    void add(Lock lock, Edit edit) {
        for (Lock held : byAddress.getOrDefault(lock.step().address(), List.of())) {
            if (held.claimant().id().equals(lock.claimant().id()) && held.key().equals(lock.key())) return;
        }
        edit.putNew(Table.LOCKS, lock.key(), lock.value());
        edit.then(() -> remember(lock));
    }

    /** Stores the locks again, after rows may have been lost. */
    void renew(Store store) {
        Edit edit = new Edit();
        holdings.values()
                .forEach(holding -> holding.locks.forEach(lock -> edit.put(Table.LOCKS, lock.key(), lock.value())));
        edit.applyTo(store);
    }

    /** Frees a decided transaction's keys, and ends its own wait for others. */
    void release(TxnId id, Edit edit) {
        for (Lock lock : heldBy(id)) edit.delete(Table.LOCKS, lock.key());
        edit.then(() -> {
            Holding holding = holdings.remove(id);
            if (holding != null) holding.locks.forEach(this::forget);
            List<Waiter> own = take(waiter -> waiter.claimant.id().equals(id));
            edit.afterwards(() -> {
                own.forEach(waiter -> waiter.wake.failed(DECIDED));
                take(waiter -> waiter.blocker.equals(id)).forEach(waiter -> waiter.wake.ok(Done.DONE));
                if (holding != null) holding.watchers.forEach(watcher -> watcher.ok(Done.DONE));
            });
        });
    }

    /** The transactions that are to write any of the keys. */
    Set<TxnId> writersOf(List<Bytes> addresses) {
        Set<TxnId> writers = new LinkedHashSet<>();
        for (Bytes address : addresses) {
            for (Lock lock : byAddress.getOrDefault(address, List.of())) {
                if (lock.step().writes()) writers.add(lock.claimant().id());
            }
        }
        return writers;
    }

    /** The transactions that are to write any key whose address passes the test. */
    Set<TxnId> writersWhere(Predicate<Bytes> test) {
        Set<TxnId> writers = new LinkedHashSet<>();
        holdings.forEach((id, holding) -> {
            if (holding.locks.stream()
                    .anyMatch(lock ->
                            lock.step().writes() && test.test(lock.step().address()))) writers.add(id);
        });
        return writers;
    }

    /** Answers, perhaps within the call, once none of the transactions holds a lock. */
    void whenReleased(Iterator<TxnId> ids, Reply<Done> reply) {
        while (ids.hasNext()) {
            Holding holding = holdings.get(ids.next());
            if (holding == null) continue;
            holding.watchers.add(Reply.of(done -> whenReleased(ids, reply), reply::failed));
            return;
        }
        reply.ok(Done.DONE);
    }

    /** The transactions whose time is up. None is named again until {@link #stillUndecided}. */
    List<TxnId> takeOverdue() {
        List<TxnId> overdue = new ArrayList<>();
        holdings.forEach((id, holding) -> {
            if (holding.dueMillis > loop.nowMillis()) return;
            holding.dueMillis = Long.MAX_VALUE;
            overdue.add(id);
        });
        return overdue;
    }

    /** The transaction could not be settled for now, so nobody is kept waiting for it. */
    void stillUndecided(TxnId id, Failure cause) {
        Holding holding = holdings.get(id);
        if (holding == null) return;
        holding.dueMillis = loop.nowMillis() + STAGGER_MILLIS;
        List<Reply<Done>> watchers = new ArrayList<>(holding.watchers);
        holding.watchers.clear();
        take(waiter -> waiter.blocker.equals(id)).forEach(waiter -> watchers.add(waiter.wake));
        watchers.forEach(watcher -> watcher.failed(cause));
    }

    private List<Waiter> take(Predicate<Waiter> test) {
        if (waiters.isEmpty()) return List.of();
        List<Waiter> taken = waiters.stream()
                .filter(test)
                .sorted(Comparator.comparing(Waiter::claimant, Claimant.OLDEST_FIRST))
                .toList();
        waiters.removeIf(test);
        return taken;
    }

    private void remember(Lock lock) {
        byAddress
                .computeIfAbsent(lock.step().address(), address -> new ArrayList<>(1))
                .add(lock);
        Holding holding = holdings.computeIfAbsent(lock.claimant().id(), id -> new Holding());
        if (holding.locks.isEmpty()) {
            holding.dueMillis =
                    loop.nowMillis() + PATIENCE_MILLIS + loop.random().nextLong(STAGGER_MILLIS);
        }
        if (holding.dueMillis != Long.MAX_VALUE)
            holding.dueMillis += lock.step().value().length() / BYTES_PER_EXTRA_MILLI;
        holding.locks.add(lock);
    }

    private void forget(Lock lock) {
        byAddress.computeIfPresent(lock.step().address(), (address, locks) -> {
            locks.removeIf(each -> each.claimant().id().equals(lock.claimant().id()));
            return locks.isEmpty() ? null : locks;
        });
    }
}
