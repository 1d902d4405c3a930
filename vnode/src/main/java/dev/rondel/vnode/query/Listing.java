package dev.rondel.vnode.query;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.Site;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A search under way: merges the ordered scans of the nodes that cover it. Nothing is read ahead of {@link #next}, and
 * no other node keeps anything for it, so it holds one step for each node and costs nothing while it is left alone.
 * When a node fails, other replicas take over its partitions from the row that it had reached.
 */
public final class Listing {
    private static final int CONTINUATION_FORMAT = 1;
    private static final int MAX_RESULTS_PER_STEP = 2000;
    private static final long STEP_TIMEOUT_MILLIS = 5000;

    /** One node's part of the search. */
    private static final class Source {
        final NodeId node;
        final BitSet partitions;
        final Deque<Bytes> positions = new ArrayDeque<>();

        @Nullable
        Bytes next;

        Source(NodeId node, BitSet partitions, Bytes next) {
            this.node = node;
            this.partitions = partitions;
            this.next = next;
        }

        boolean needsStep() {
            return positions.isEmpty() && next != null;
        }
    }

    private final Queries queries;
    private final Site site;
    private final Search search;
    private final Window window;
    private final Cover cover;
    private final long deadline;
    private final List<Source> sources = new ArrayList<>();
    /** Those that have failed since the last results. */
    private final Set<NodeId> failed = new HashSet<>();

    private @Nullable Bytes last;
    private long wanted;
    private boolean isStarted;
    private boolean isAbandoned;

    Listing(Queries queries, Search search, Window window) {
        this.queries = queries;
        this.site = queries.site();
        this.search = search;
        this.window = window;
        cover = new Cover(site, queries.laggards(), search);
        deadline = window.timeoutMillis() == 0 ? Long.MAX_VALUE : site.loop().nowMillis() + window.timeoutMillis();
        wanted = window.maxResults();
    }

    /** Answers once, never within the call. Do not call it again before that, nor after a failure or the last batch. */
    public void next(Reply<Hits> reply) {
        site.loop().execute(() -> {
            Failure refusal = queries.refusalOf(search.bucket(), window.slice());
            if (refusal == null && !isStarted) refusal = start();
            if (refusal == null) advance(reply);
            else reply.failed(refusal);
        });
    }

    /** Stops the work. A call to {@link #next} that is under way may then go unanswered. */
    public void abandon() {
        isAbandoned = true;
    }

    private @Nullable Failure start() {
        isStarted = true;
        Bytes from = search.start();
        Bytes continuation = window.continuation();
        if (continuation != null) {
            if (continuation.isEmpty() || continuation.at(0) != CONTINUATION_FORMAT)
                return Failure.of(Failure.Reason.REFUSED, "Invalid continuation: no query here gave it");
            from = Bytes.max(from, continuation.from(1));
        }
        return assign(cover.partitionsOf(window.slice()), from) ? null : Cover.gap();
    }

    private boolean assign(BitSet partitions, Bytes from) {
        Slice slice = window.slice();
        Map<NodeId, BitSet> shares = cover.narrow(partitions, failed, slice == null ? site.self() : slice.node());
        if (shares == null) return false;
        shares.forEach((node, share) -> sources.add(new Source(node, share, from)));
        return true;
    }

    private void advance(Reply<Hits> reply) {
        if (isAbandoned) return;
        List<Hit> hits = merge();
        if (wanted == 0) {
            Bytes continuation = Bytes.EMPTY.append(CONTINUATION_FORMAT).concat(search.after(requireNonNull(last)));
            reply.ok(new Hits(hits, true, continuation));
        } else if (sources.isEmpty() || !hits.isEmpty()) {
            failed.clear();
            reply.ok(new Hits(hits, sources.isEmpty(), null));
        } else if (isLate()) reply.failed(Failure.of(Failure.Reason.TIMEOUT));
        else step(reply);
    }

    /** Takes the results that no node can still find an earlier one than. */
    private List<Hit> merge() {
        List<Hit> hits = new ArrayList<>();
        while (true) {
            sources.removeIf(source -> source.positions.isEmpty() && source.next == null);
            Source first = wanted == 0 ? null : earliest();
            if (first == null) return hits;
            Bytes position = first.positions.pop();
            // A bucket, or a hashed value, can be found in many partitions.
            if (position.equals(last)) continue;
            last = position;
            wanted--;
            hits.add(search.hitAt(position));
        }
    }

    /** Null if there is no source, or if one must be heard from first. */
    private @Nullable Source earliest() {
        Source first = null;
        for (Source source : sources) {
            if (source.needsStep()) return null;
            if (first == null || source.positions.getFirst().compareTo(first.positions.getFirst()) < 0) first = source;
        }
        return first;
    }

    private void step(Reply<Hits> reply) {
        List<Source> asked = sources.stream().filter(Source::needsStep).toList();
        Gather.<Source, Inquiry.Step>some(asked, this::ask, (steps, failure) -> {
            Failure problem = take(asked, steps);
            if (problem == null) advance(reply);
            else reply.failed(problem);
        });
    }

    private void ask(Source source, Reply<Inquiry.Step> reply) {
        int most = (int) Math.min(wanted, MAX_RESULTS_PER_STEP);
        queries.calls()
                .call(
                        source.node,
                        source.partitions.nextSetBit(0),
                        new Inquiry.Scan(search, window.slice(), source.partitions, requireNonNull(source.next), most),
                        Math.min(deadline, site.loop().nowMillis() + STEP_TIMEOUT_MILLIS),
                        reply);
    }

    private @Nullable Failure take(List<Source> asked, Map<Source, Inquiry.Step> steps) {
        steps.forEach((source, step) -> {
            source.positions.addAll(step.positions());
            source.next = step.next();
        });
        List<Source> lost =
                asked.stream().filter(source -> !steps.containsKey(source)).toList();
        if (lost.isEmpty()) return null;
        if (isLate()) return Failure.of(Failure.Reason.TIMEOUT);
        Failure refusal = queries.refusalOf(search.bucket(), window.slice());
        if (refusal != null) return refusal;
        sources.removeAll(lost);
        lost.forEach(source -> failed.add(source.node));
        for (Source source : lost) if (!assign(source.partitions, requireNonNull(source.next))) return Cover.gap();
        return null;
    }

    private boolean isLate() {
        return site.loop().nowMillis() >= deadline;
    }
}
