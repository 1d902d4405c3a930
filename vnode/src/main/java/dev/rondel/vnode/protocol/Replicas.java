package dev.rondel.vnode.protocol;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Effect;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.WriteOptions;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.local.Values;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The steps of reading and writing one stored value, for {@link DataLayer} and for values that are made of several. */
public final class Replicas {
    /** A read of a value stored by reference starts again if the replica it chose is lost. */
    private static final int FETCH_ATTEMPTS = 3;

    /** A replica whose copy includes those of a read quorum, and so all of this context. */
    public record Reader(NodeId node, CausalContext includes) {}

    private final Parts parts;
    private final ReadRepair readRepair;
    private final Updates updates;

    Replicas(Parts parts, ReadRepair readRepair, Updates updates) {
        this.parts = parts;
        this.readRepair = readRepair;
        this.updates = updates;
    }

    public Site site() {
        return parts.site();
    }

    public Values values() {
        return parts.values();
    }

    /** Runs work on the local value with this stored key, and passes on its result or what went wrong. */
    public <R> void serve(Bytes key, Function<ValueId, R> work, Reply<R> reply) {
        parts.serve(key, work, reply);
    }

    public void whenDurable(ValueId id, Reply<Done> reply) {
        parts.whenDurable(id, reply);
    }

    /** The selection's continuation must have been {@linkplain Tokens#opened opened}. */
    public void fetch(
            ValueId id,
            Kind kind,
            Selection selection,
            ReadOptions options,
            CausalContext atLeast,
            long deadline,
            Reply<Page> reply) {
        fetch(id, new Request.Select(id.key(), kind, selection, atLeast), options, deadline, FETCH_ATTEMPTS, reply);
    }

    private void fetch(
            ValueId id, Request.Select select, ReadOptions options, long deadline, int attempts, Reply<Page> reply) {
        Fetch fetch = new Fetch(parts, id, select.kind(), select.selection(), deadline, Reply.of(reply::ok, failure -> {
            boolean retry = failure.reason() != Failure.Reason.REFUSED
                    && attempts > 1
                    && site().loop().nowMillis() < deadline;
            if (retry) fetch(id, select, options, deadline, attempts - 1, reply);
            else reply.failed(failure);
        }));
        new Read(parts, readRepair, id, options, select.atLeast(), deadline, Reply.of(fetch::from, reply::failed))
                .start();
    }

    /** Gathers a read quorum, and brings one replica up to it. */
    public void reader(ValueId id, ReadOptions options, CausalContext atLeast, long deadline, Reply<Reader> reply) {
        Reply<List<Read.Answer>> quorum =
                Reply.of(answers -> Fullest.catchUp(parts, id, answers, deadline, reply), reply::failed);
        new Read(parts, readRepair, id, options, atLeast, deadline, quorum).start();
    }

    /** Why a write cannot succeed now, if that is plain before anything is written. */
    public @Nullable Failure obstacle(ValueId id, WriteOptions options) {
        return Write.impossibleWith(Preference.reachable(site(), id, options.nVal(), options.sloppy()), options);
    }

    public void update(ValueId id, Update update, WriteOptions options, Reply<CausalContext> reply) {
        updates.start(id, update, options, reply);
    }

    /** Writes an encoded delta that already has its dot, to a value that is never reaped. Doing so again does no harm. */
    public void deliver(ValueId id, Bytes delta, WriteOptions options, Reply<CausalContext> reply) {
        Forward forward = new Forward(parts, id, options, site().loop().nowMillis() + options.timeoutMillis());
        Failure obstacle = forward.obstacle();
        if (obstacle != null) reply.failed(obstacle);
        else forward.deliver(new Request.Deliver(id.key(), Request.Deliver.ANY_ROUND, List.of(delta), options), reply);
    }

    /** Writes these effects under a new dot of this node's. */
    public void amend(Bytes key, List<Effect> effects, WriteOptions options, Reply<CausalContext> reply) {
        parts.serve(
                key,
                id -> Write.applyLocally(parts, id, options, effects),
                Reply.of(write -> write.replicate(reply), reply::failed));
    }
}
