package dev.rondel.vnode.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.local.HashTrees;
import dev.rondel.vnode.local.Site;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds what hints and reads have missed. In turn, each vnode compares its hash tree with each other primary's, and
 * fetches the keys on which they differ. It only pulls; the other side does the same.
 */
final class AntiEntropy {
    /** From the end of one pass over the ring to the start of the next. */
    private static final long PAUSE_MILLIS = 10_000;

    private static final long PATIENCE_MILLIS = 60_000;
    private static final int LEAVES_PER_REQUEST = 128;
    private static final int REPAIRS_AT_ONCE = 32;

    /** The keys whose n_val is at least {@code minNVal} are the ones that both nodes are primaries of. */
    private record Exchange(int partition, NodeId peer, int minNVal) {}

    private final Parts parts;
    private final Site site;
    private final Deque<Exchange> exchanges = new ArrayDeque<>();
    /** Told, when the pass that was asked for ends, whether every peer answered. While it waits nothing pauses. */
    private @Nullable Consumer<Boolean> whenPassed;

    private boolean allAnswered;
    private long damageBeforePass;
    private long damageMended;
    private long nextPassAt;
    private long lastUnhinderedAt;
    private boolean isBusy;

    AntiEntropy(Parts parts) {
        this.parts = parts;
        this.site = parts.site();
        nextPassAt = site.loop().nowMillis() + PAUSE_MILLIS;
    }

    /** Starts a new pass, in place of any that is under way. */
    void passNow(Consumer<Boolean> then) {
        exchanges.clear();
        planPass();
        whenPassed = then;
        tick();
    }

    /** Whether this node has dropped something as damaged, and has not made a whole pass since. */
    boolean isMending() {
        return parts.damage() > damageMended;
    }

    private void exchanged(boolean answered) {
        isBusy = false;
        allAnswered &= answered;
        if (whenPassed != null) site.loop().execute(this::tick);
    }

    /** As {@link #tick}, but leaves a node that is being sent what it missed to that, for up to a minute at a time. */
    void tickUnlessOwed(Predicate<NodeId> isOwed) {
        Exchange next = exchanges.peek();
        boolean isRedundant = next != null && !isMending() && (isOwed.test(site.self()) || isOwed.test(next.peer));
        long now = site.loop().nowMillis();
        if (!isRedundant) lastUnhinderedAt = now;
        if (!isRedundant || now - lastUnhinderedAt >= PATIENCE_MILLIS) tick();
    }

    /** At most one exchange a tick, which keeps its share of the loop small. */
    private void tick() {
        if (isBusy) return;
        if (exchanges.isEmpty() && allAnswered) damageMended = damageBeforePass;
        if (exchanges.isEmpty() && whenPassed != null) {
            whenPassed.accept(allAnswered);
            whenPassed = null;
        }
        if (exchanges.isEmpty() && site.loop().nowMillis() >= nextPassAt) planPass();
        Exchange exchange = exchanges.poll();
        if (exchange == null) return;
        nextPassAt = site.loop().nowMillis() + PAUSE_MILLIS;
        if (!site.cluster().isReachable(exchange.peer)) {
            exchanged(false);
            return;
        }
        isBusy = true;
        site.counts().add(Counts.Event.ANTI_ENTROPY_EXCHANGES);
        compare(exchange, List.of(), branches -> compareLeaves(exchange, branches));
    }

    private void planPass() {
        allAnswered = true;
        damageBeforePass = parts.damage();
        nextPassAt = site.loop().nowMillis() + PAUSE_MILLIS;
        Ring ring = site.cluster().state().ring();
        int nVal = site.cluster().state().maxNVal();
        for (int partition = 0; partition < ring.size(); partition++) {
            List<NodeId> primaries = ring.primaries(partition, nVal);
            int ours = primaries.indexOf(site.self());
            for (int theirs = 0; ours >= 0 && theirs < primaries.size(); theirs++) {
                if (theirs != ours)
                    exchanges.add(new Exchange(partition, primaries.get(theirs), Math.max(ours, theirs) + 1));
            }
        }
    }

    /** Listing keys costs a pass over the key directory, so a leaf must differ twice: a write in flight does not. */
    private void compareLeaves(Exchange exchange, List<Integer> branches) {
        compare(
                exchange,
                branches,
                once -> compare(exchange, branches, again -> {
                    Deque<Integer> leaves = new ArrayDeque<>();
                    for (int at : again) {
                        if (once.contains(at))
                            leaves.add(branches.get(at / HashTrees.FANOUT) * HashTrees.FANOUT + at % HashTrees.FANOUT);
                    }
                    listKeys(exchange, leaves);
                }));
    }

    /** Goes on with the indexes of the hashes that differ, if any do. */
    private void compare(Exchange exchange, List<Integer> branches, Consumer<List<Integer>> next) {
        List<Long> ours = parts.trees().hashes(exchange.partition, exchange.minNVal, branches);
        ask(exchange, new Request.Hashes(exchange.minNVal, HashTrees.sum(ours), branches), theirs -> {
            List<Integer> differing = IntStream.range(0, theirs.size())
                    .filter(at -> theirs.get(at) != 0 && !theirs.get(at).equals(ours.get(at)))
                    .boxed()
                    .toList();
            if (differing.isEmpty()) exchanged(true);
            else next.accept(differing);
        });
    }

    private void listKeys(Exchange exchange, Deque<Integer> leaves) {
        List<Integer> some = Stream.generate(leaves::pop)
                .limit(Math.min(leaves.size(), LEAVES_PER_REQUEST))
                .toList();
        if (some.isEmpty()) exchanged(true);
        else
            ask(
                    exchange,
                    new Request.Keys(exchange.minNVal, some),
                    keys -> repair(exchange, keys.iterator(), () -> listKeys(exchange, leaves)));
    }

    private void repair(Exchange exchange, Iterator<HashTrees.KeyHash> keys, Runnable then) {
        List<Bytes> differing = new ArrayList<>();
        while (differing.size() < REPAIRS_AT_ONCE && keys.hasNext()) {
            HashTrees.KeyHash theirs = keys.next();
            if (theirs.hash() != site.store().hash(exchange.partition, theirs.key())) differing.add(theirs.key());
        }
        if (differing.isEmpty()) then.run();
        int[] left = {differing.size()};
        for (Bytes key : differing) {
            pull(exchange, key, () -> {
                if (--left[0] > 0) return;
                if (site.cluster().isReachable(exchange.peer)) repair(exchange, keys, then);
                else exchanged(false);
            });
        }
    }

    private void pull(Exchange exchange, Bytes key, Runnable then) {
        long ourHash = site.store().hash(exchange.partition, key);
        Reply<Done> offered = Reply.of(
                done -> {
                    if (site.store().hash(exchange.partition, key) != ourHash)
                        site.counts().add(Counts.Event.ANTI_ENTROPY_REPAIRS);
                    then.run();
                },
                failure -> {
                    allAnswered = false;
                    then.run();
                });
        parts.calls()
                .call(
                        exchange.peer,
                        exchange.partition,
                        new Request.Probe(key, ourHash, true),
                        Reply.of(
                                copy -> {
                                    if (copy.isEmpty()) then.run();
                                    else
                                        parts.calls()
                                                .call(
                                                        site.self(),
                                                        exchange.partition,
                                                        new Request.Offer(key, exchange.peer, false, copy.get()),
                                                        offered);
                                },
                                offered::failed));
    }

    private <R> void ask(Exchange exchange, Request<R> request, Consumer<R> next) {
        parts.calls().call(exchange.peer, exchange.partition, request, Reply.of(next, failure -> exchanged(false)));
    }
}
