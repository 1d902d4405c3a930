package dev.rondel.vnode.protocol;

import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.RowStream;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.storage.DamagedException;
import dev.rondel.storage.Store;
import dev.rondel.storage.WriteRefusedException;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.local.HashTrees;
import dev.rondel.vnode.local.Hints;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.local.Values;
import java.util.function.Function;
import java.util.function.Supplier;

/** The pieces of one node that its protocols share. */
record Parts(
        Site site, Values values, Hints hints, HashTrees trees, Sessions sessions, Loans loans, Calls<Vnode> calls) {
    /** An {@link #attempt} on the value with this stored key. */
    <R> void serve(Bytes key, Function<ValueId, R> work, Reply<R> reply) {
        ValueId id = site.idOf(key);
        if (id == null) reply.failed(Failure.of(Failure.Reason.UNKNOWN_TYPE));
        else attempt(id, () -> work.apply(id), reply);
    }

    /** Runs work on a local value, and passes on its result or what went wrong. A damaged value is discarded. */
    <R> void attempt(ValueId id, Supplier<R> work, Reply<R> reply) {
        R result;
        try {
            if (site.fence().isBehind())
                throw FailedException.unavailable(site.self() + " is checking data restored from an old copy");
            result = work.get();
        } catch (RefusedException refusal) {
            reply.failed(Failure.of(refusal));
            return;
        } catch (FailedException failed) {
            reply.failed(failed.failure());
            return;
        } catch (DamagedException | RowStream.LostRowsException damage) {
            values.discard(id, damage);
            reply.failed(unavailable(damage));
            return;
        } catch (WriteRefusedException problem) {
            reply.failed(unavailable(problem));
            return;
        }
        // Outside the try, as a fault in what follows says nothing about this value.
        reply.ok(result);
    }

    /** How many damaged files, records and values this node has met since it started. */
    long damage() {
        return site.store().damageCount() + site.counts().total(Counts.Event.DAMAGED_VALUES);
    }

    void shedIfDiskLags() {
        if (site.isDiskLagging()) throw new FailedException(Failure.of(Failure.Reason.OVERLOAD));
    }

    /** Refuses a delta made in that round, unless it is certainly none of those that a reaped tombstone covered. */
    void checkFence(ValueId id, long round) {
        if (!site.fence().admits(id.key(), round))
            throw new FailedException(Failure.of(Failure.Reason.REFUSED, "the key may have been reaped since"));
    }

    /** Answers once all writes so far are as safe as the value's bucket asks for. */
    void whenDurable(ValueId id, Reply<Done> reply) {
        Store.Durability settled = durable -> {
            if (durable) reply.ok(Done.DONE);
            else reply.failed(Failure.of(Failure.Reason.UNAVAILABLE, "the disk of " + site.self() + " failed to sync"));
        };
        if (id.props().syncsOnWrite()) site.store().whenSynced(settled);
        else site.store().whenDurable(settled);
    }

    private Failure unavailable(RuntimeException problem) {
        return Failure.of(Failure.Reason.UNAVAILABLE, site.self() + ": " + problem.getMessage());
    }
}
