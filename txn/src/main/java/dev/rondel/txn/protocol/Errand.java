package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Reply;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/**
 * Copies groups between replicas, a page at a time, skipping pages whose digests match. A copy only ever adds, so any
 * may be repeated.
 */
final class Errand {
    private static final long RETRY_MILLIS = 200;

    /** One of the two nodes is this one. */
    record Copy(Group group, NodeId from, NodeId to) {}

    enum Purpose {
        /**
         * Passes on all that the source has voted for, and tries until it has. Locks go first, so that one which ends
         * meanwhile is found as a version.
         */
        HANDOVER,
        /** Passes on versions and decisions, and tries until it has. */
        REHOME,
        /** Fills in missed versions and decisions, at a modest pace, and skips a source that fails. */
        REPAIR
    }

    private final Parts parts;
    private final Purpose purpose;
    private final Deque<Copy> copies;
    private final Runnable whenDone;
    private boolean isOver;

    Errand(Parts parts, Purpose purpose, List<Copy> copies, Runnable whenDone) {
        this.parts = parts;
        this.purpose = purpose;
        this.copies = new ArrayDeque<>(copies);
        this.whenDone = whenDone;
        parts.site.loop().execute(this::nextCopy);
    }

    boolean isOver() {
        return isOver;
    }

    void cancel() {
        isOver = true;
    }

    private void nextCopy() {
        if (isOver) return;
        Copy copy = copies.poll();
        if (copy != null) {
            compare(copy, purpose == Purpose.HANDOVER ? Table.LOCKS : Table.REGISTERS, copy.group.prefix());
            return;
        }
        isOver = true;
        whenDone.run();
    }

    private void compare(Copy copy, Table table, Bytes from) {
        ask(copy, copy.from, new Ask.Survey(table, from, endOf(copy), false), source -> {
            if (source.digest() == 0) {
                merge(copy, table, source);
                return;
            }
            ask(copy, copy.to, new Ask.Survey(table, from, source.next(), false), target -> {
                if (target.matches(source)) merge(copy, table, source);
                else
                    ask(
                            copy,
                            copy.from,
                            new Ask.Survey(table, from, source.next(), true),
                            rows -> merge(copy, table, rows));
            });
        });
    }

    /** Even with no rows to add, this raises the target's floor and waits until what it showed is durable. */
    private void merge(Copy copy, Table table, Excerpt page) {
        ask(copy, copy.to, new Ask.Merge(page.floor(), page.entries()), done -> {
            if (!page.next().equals(endOf(copy))) {
                if (purpose == Purpose.REPAIR) parts.timers.after(0, () -> compare(copy, table, page.next()));
                else compare(copy, table, page.next());
            } else if (table == Table.VERSIONS) {
                nextCopy();
            } else {
                compare(copy, Table.ALL.get(Table.ALL.indexOf(table) + 1), copy.group.prefix());
            }
        });
    }

    private static Bytes endOf(Copy copy) {
        return copy.group.prefix().prefixEnd();
    }

    private <R> void ask(Copy copy, NodeId node, Ask<R> ask, Consumer<R> then) {
        if (isOver) return;
        parts.ask(node, ask, Reply.of(then, failure -> {
            if (purpose != Purpose.REPAIR) copies.add(copy);
            parts.timers.after(purpose == Purpose.REPAIR ? 0 : RETRY_MILLIS, this::nextCopy);
        }));
    }
}
