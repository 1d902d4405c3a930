package dev.rondel.vnode.shard;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.protocol.Tokens;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a selection of a hashed value from the shards that can hold any of it. */
final class HashedFetch {
    /** An earlier read may have seen a part in its parcel. This is time enough for that to be delivered. */
    private static final long AT_LEAST_PATIENCE_MILLIS = 1_500;

    private final Sharding sharding;
    private final ValueId parent;
    private final Kind kind;
    private final Selection selection;
    private final ReadOptions options;
    private final ShardContexts atLeast;
    private final long deadline;
    private final long patientUntil;
    private final Reply<Page> reply;
    private final Dealing dealing;
    private final Map<Integer, Selection> parts;

    HashedFetch(
            Sharding sharding,
            ValueId parent,
            Selection selection,
            ReadOptions options,
            ShardContexts atLeast,
            Reply<Page> client) {
        this.sharding = sharding;
        this.parent = parent;
        this.selection = selection;
        this.options = options;
        this.atLeast = atLeast;
        this.reply = Reply.of(client::ok, failure -> retryOrFail(failure, client));
        kind = ShardKeys.kindOf(parent.props());
        deadline = sharding.now() + options.timeoutMillis();
        patientUntil = Math.min(deadline, sharding.now() + (atLeast.isEmpty() ? 0 : AT_LEAST_PATIENCE_MILLIS));
        dealing = new Dealing(parent.props().shards());
        parts = dealing.split(selection);
    }

    void start() {
        Reply<Page> first = Reply.of(this::answerOrWiden, reply::failed);
        if (parts.size() > 1) readSeveral(parts, parts.size() == dealing.shards() ? reply : first);
        else
            parts.forEach((shard, part) -> sharding.replicas()
                    .fetch(
                            sharding.shard(parent, shard),
                            kind,
                            part,
                            options,
                            atLeast.in(shard),
                            deadline,
                            ofShard(shard, first)));
    }

    private void retryOrFail(Failure failure, Reply<Page> client) {
        if (failure.reason() == Failure.Reason.UNAVAILABLE && sharding.now() < patientUntil)
            sharding.pause().execute(this::start);
        else client.failed(failure);
    }

    /** Empty shards cannot tell whether the value exists. */
    private void answerOrWiden(Page page) {
        if (page.found() || (page.context() != null && !selection.path().isEmpty())) {
            reply.ok(page);
            return;
        }
        Selection nothing = new Selection(selection.path(), Selection.NOTHING.children());
        readSeveral(dealing.toAll(shard -> parts.getOrDefault(shard, nothing)), reply);
    }

    private void readSeveral(Map<Integer, Selection> selections, Reply<Page> client) {
        Map<Integer, Task<Task.Slice>> tasks = new LinkedHashMap<>();
        selections.forEach((shard, part) -> tasks.put(shard, MergedPages.task(part, selections.size())));
        Cut.take(
                sharding,
                new Cut.Plan<>(parent, tasks, options, atLeast, true, deadline),
                Reply.of(
                        cut -> new MergedPages(
                                        sharding,
                                        cut,
                                        selection.path().isEmpty()
                                                ? kind
                                                : selection
                                                        .path()
                                                        .get(selection.path().size() - 1)
                                                        .kind(),
                                        selection,
                                        token(cut.context()))
                                .next(client),
                        client::failed));
    }

    /** Passes on the pages of one shard as the value's. */
    private Reply<Page> ofShard(int shard, Reply<Page> client) {
        return Reply.of(
                page -> {
                    CausalContext seen =
                            Objects.requireNonNullElse(Tokens.context(page.context()), CausalContext.EMPTY);
                    client.ok(new Page(
                            token(ShardContexts.of(shard, seen)),
                            page.found(),
                            page.count(),
                            page.storedBytes(),
                            page.elements(),
                            page.continuation(),
                            page.rest() == null ? null : restOfShard(shard, page.rest())));
                },
                client::failed);
    }

    private Page.Rest restOfShard(int shard, Page.Rest rest) {
        return new Page.Rest() {
            @Override
            public void next(Reply<Page> client) {
                rest.next(ofShard(shard, client));
            }

            @Override
            public void abandon() {
                rest.abandon();
            }
        };
    }

    /** It keeps what was asked for of other shards, so that a client that passes on its last context never goes back. */
    private @Nullable Bytes token(ShardContexts seen) {
        return seen.union(atLeast).toToken();
    }
}
