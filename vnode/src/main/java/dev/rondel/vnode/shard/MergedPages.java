package dev.rondel.vnode.shard;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.Element;
import dev.rondel.crdt.Field;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.Traversal;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.protocol.Tokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Merges what the shards of a {@link Cut} select into pages in the order of one value, holding a batch of each. */
final class MergedPages implements Page.Rest {
    private static final int PAGE_BYTES = 256 << 10;
    private static final int MIN_BATCH_BYTES = 16 << 10;
    private static final int BYTES_PER_ELEMENT = 32;
    private static final int USUAL_CHILD_BYTES = 64;
    private static final int SPARE_CHILDREN = 8;
    private static final Comparator<Field> BY_NAME = Comparator.comparing(Field::name)
            .thenComparingInt(field -> field.kind().code());

    /** One shard's elements that have come and have not been passed on. */
    private static final class Feed {
        final int shard;
        final Deque<Element> elements = new ArrayDeque<>();
        int batchSize;
        boolean hasAll;
        long filledAt;

        Feed(int shard) {
            this.shard = shard;
        }

        boolean isStarved() {
            return elements.isEmpty() && !hasAll;
        }
    }

    private final Sharding sharding;
    private final Cut<Task.Slice> cut;
    private final Kind kind;
    private final @Nullable Bytes context;
    private final List<Feed> feeds = new ArrayList<>();
    /** Those whose next element is a child, least first. */
    private final PriorityQueue<Feed> waiting;
    /** Those that belong in the queue once their next element is known, and is not nested in their last child. */
    private final Deque<Feed> unplaced = new ArrayDeque<>();

    private boolean found;
    private long count;
    private long storedBytes;
    private int childrenLeft = Selection.Range.UNLIMITED;
    private @Nullable Field lastChild;

    MergedPages(Sharding sharding, Cut<Task.Slice> cut, Kind kind, Selection selection, @Nullable Bytes context) {
        this.sharding = sharding;
        this.cut = cut;
        this.kind = kind;
        this.context = context;
        Comparator<Field> order = BY_NAME;
        if (selection.children() instanceof Selection.Range range) {
            childrenLeft = range.maxResults();
            if (range.reverse()) order = order.reversed();
        }
        waiting = new PriorityQueue<>(
                Comparator.comparing(feed -> feed.elements.element().field(), order));
        for (int shard : cut.shards()) {
            Task.Slice first = cut.result(shard);
            found |= first.found();
            count += first.count();
            storedBytes += first.storedBytes();
            Feed feed = new Feed(shard);
            fill(feed, first);
            feeds.add(feed);
        }
        unplaced.addAll(feeds);
    }

    /** What to ask one of this many shards for. For a page, it is first asked for little more than its likely share. */
    static Task<Task.Slice> task(Selection part, int shards) {
        if (!(part.children() instanceof Selection.Range range)
                || range.maxResults() < 1
                || range.maxResults() == Selection.Range.UNLIMITED) {
            return new Task.Select(part, batchBytes(shards));
        }
        // One child more than the page holds tells whether there is a next page.
        Selection.Range longer = new Selection.Range(
                range.start(), range.end(), range.reverse(), range.maxResults() + 1, range.continuation());
        long share = (2L * range.maxResults() / shards + SPARE_CHILDREN) * USUAL_CHILD_BYTES;
        return new Task.Select(new Selection(part.path(), longer), (int) Math.min(share, batchBytes(shards)));
    }

    private static int batchBytes(int shards) {
        return Math.max(MIN_BATCH_BYTES, 2 * PAGE_BYTES / shards);
    }

    @Override
    public void next(Reply<Page> reply) {
        refillAndMerge(new ArrayList<>(), PAGE_BYTES, reply);
    }

    @Override
    public void abandon() {
        cut.close();
    }

    private void refillAndMerge(List<Element> page, long room, Reply<Page> reply) {
        refill(Reply.of(all -> merge(page, room, reply), failure -> {
            cut.close();
            reply.failed(failure);
        }));
    }

    private void merge(List<Element> page, long roomBefore, Reply<Page> reply) {
        for (long room = roomBefore; room > 0; ) {
            Feed feed = unplaced.peek();
            if (feed != null && feed.isStarved()) {
                refillAndMerge(page, room, reply);
                return;
            }
            if (feed == null && (waiting.isEmpty() || childrenLeft == 0)) {
                cut.close();
                Bytes position = waiting.isEmpty() ? null : Traversal.positionOf(kind, requireNonNull(lastChild));
                reply.ok(new Page(context, found, count, storedBytes, page, Tokens.ofContinuation(position), null));
                return;
            }
            if (feed == null) room -= pass(startChild(), page);
            else if (feed.elements.isEmpty()) unplaced.pop();
            else if (feed.elements.element().depth() == 0) waiting.add(unplaced.pop());
            else room -= pass(feed, page);
        }
        reply.ok(new Page(context, found, count, storedBytes, page, null, this));
    }

    private Feed startChild() {
        Feed feed = waiting.remove();
        unplaced.push(feed);
        lastChild = feed.elements.element().field();
        childrenLeft--;
        return feed;
    }

    private static long pass(Feed feed, List<Element> page) {
        Element element = feed.elements.pop();
        page.add(element);
        return (long) element.field().name().length() + element.payload().length() + BYTES_PER_ELEMENT;
    }

    /** Tops up all that are running low at once, and keeps the views of the others from being taken for idle. */
    private void refill(Reply<Map<Feed, Done>> reply) {
        Predicate<Feed> isLow = feed -> feed.elements.size() <= feed.batchSize / 4;
        long idleSince = sharding.now() - ShardServer.RENEWAL_MILLIS;
        Gather.all(
                feeds.stream()
                        .filter(feed -> !feed.hasAll && (isLow.test(feed) || feed.filledAt < idleSince))
                        .toList(),
                (feed, done) -> cut.more(
                        feed.shard,
                        isLow.test(feed) ? batchBytes(feeds.size()) : 0,
                        Reply.of(
                                slice -> {
                                    fill(feed, slice);
                                    done.ok(Done.DONE);
                                },
                                done::failed)),
                reply);
    }

    private void fill(Feed feed, Task.Slice slice) {
        feed.elements.addAll(slice.elements());
        if (!slice.elements().isEmpty()) feed.batchSize = slice.elements().size();
        feed.hasAll = slice.isLast();
        feed.filledAt = sharding.now();
    }
}
