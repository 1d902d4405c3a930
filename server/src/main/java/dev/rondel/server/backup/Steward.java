package dev.rondel.server.backup;

import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.RowStream;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Outcome;
import dev.rondel.storage.DamagedException;
import dev.rondel.storage.WriteRefusedException;
import dev.rondel.txn.Dataset;
import dev.rondel.txn.Transactions;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.protocol.DataLayer;
import dev.rondel.vnode.protocol.FailedException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A node's part in backup, restore and repair: it takes each {@link Step}, or passes it to the member it is for. */
public final class Steward {
    private static final int CHANNEL = 4;
    private static final long TIMEOUT_MILLIS = 30_000;

    private final DataLayer data;
    private final Site site;
    private final Transactions transactions;
    private final Calls<Steward> calls;
    private final Exports exports;
    private final Loader loader;
    private final Fragments fragments = new Fragments();

    /** Subscribes to the cluster, so it must be made before that starts. */
    public Steward(DataLayer data, Transactions transactions) {
        this.data = data;
        this.transactions = transactions;
        site = data.site();
        calls = new Calls<>(site, CHANNEL, Step::decode, _ -> this);
        exports = new Exports(site, data.values());
        loader = new Loader(data);
    }

    /** Answers what {@link Remote} sends. */
    public void serve(Bytes request, Reply<Bytes> reply) {
        guarded(reply, () -> {
            Decoder in = new Decoder(request);
            NodeId node = in.bool() ? NodeId.decode(in) : site.self();
            call(node, Step.decode(in), reply);
        });
    }

    private void call(NodeId node, Step step, Reply<Bytes> reply) {
        if (!Survey.membersOf(site.cluster().state()).contains(node) && !node.equals(site.self()))
            throw new RefusedException(node + " is not a member");
        calls.call(node, 0, step, site.loop().nowMillis() + TIMEOUT_MILLIS, reply);
    }

    void take(Step step, Reply<Bytes> reply) {
        guarded(reply, () -> take(step.op(), new Decoder(step.body()), reply));
    }

    private void take(Step.Op op, Decoder in, Reply<Bytes> reply) {
        Cluster cluster = site.cluster();
        Reply<Done> done = Reply.of(_ -> reply.ok(Bytes.EMPTY), reply::failed);
        Consumer<Outcome> changed = outcome -> {
            if (outcome.isDone()) done.ok(Done.DONE);
            else done.failed(Failure.of(Failure.Reason.REFUSED, outcome.message()));
        };
        switch (op) {
            case SURVEY ->
                reply.ok(Step.encoded(Survey.of(cluster, !data.hints().targets().isEmpty())::encode));
            case SCHEMA -> reply.ok(Step.listOf(Schema.of(cluster.state())));
            case ORDER -> {
                List<NodeId> order = readingOrder(partition(in));
                reply.ok(Step.encoded(
                        out -> out.varint(cluster.state().ringVersion()).list(order, NodeId::encode)));
            }
            case SEAL -> {
                // Listed first, so that none is later than the seal.
                List<Dataset> datasets = transactions.datasets();
                Consumer<Long> sealed =
                        time -> reply.ok(Step.encoded(out -> out.varint(time).list(datasets, Dataset::encode)));
                transactions.seal(TIMEOUT_MILLIS / 2, Reply.of(sealed, reply::failed));
            }
            case LIST -> reply.ok(exports.list(partition(in)).encode());
            case READ -> reply.ok(exports.read(in.list(Decoder::bytes)).encode());
            case VERSIONS -> reply.ok(exports.versions(in.varint()).encode());
            case MORE -> reply.ok(exports.more(in.fixed64()).encode());
            case FREEZE_ALL -> freezeAll(in.list(NodeId::decode), new Step(Step.Op.FREEZE, in.rest()), reply);
            case FREEZE -> reply.ok(Step.encoded(exports.freeze(in.fixed64(), in.bytes())::encode));
            case RENEW_STILL -> {
                exports.renewStill(in.fixed64());
                done.ok(Done.DONE);
            }
            case READ_STILL ->
                reply.ok(
                        exports.readStill(in.fixed64(), in.list(Decoder::bytes)).encode());
            case HOLDS_DATA -> reply.ok(Step.encoded(out -> out.bool(exports.holdsData())));
            case MARK -> {
                Bytes name = in.optionalBytes();
                cluster.setEntry(Survey.RESTORE_ENTRY, _ -> name, changed);
            }
            case DECLARE -> Schema.declare(cluster, restoring(in), changed);
            case UNSEAL -> transactions.beginRestore(restoring(in).varint(), in.list(Dataset::decode), done);
            case ROUTE -> route(restoring(in).list(Decoder::bytes), reply);
            case FRAGMENT -> {
                Bytes piece = fragments.add(restoring(in));
                if (piece == null) done.ok(Done.DONE);
                else route(List.of(piece), reply);
            }
            case LOAD -> loader.load(restoring(in).list(item -> Piece.decode(item.bytes())), reply);
            case LOAD_VERSIONS -> transactions.restore(restoring(in).list(Decoder::bytes), TIMEOUT_MILLIS / 2, done);
            case REPAIR -> {
                data.scrub().repairNow();
                done.ok(Done.DONE);
            }
            case REPAIR_STATUS -> reply.ok(Step.encoded(data.scrub().status()::encode));
        }
    }

    private void freezeAll(List<NodeId> members, Step freeze, Reply<Bytes> reply) {
        long deadline = site.loop().nowMillis() + TIMEOUT_MILLIS / 2;
        Consumer<Map<NodeId, Bytes>> inOrder = answers ->
                reply.ok(Step.listOf(members.stream().map(answers::get).toList()));
        Gather.<NodeId, Bytes>all(
                members,
                (node, answer) -> calls.call(node, 0, freeze, deadline, encodingFailure(answer)),
                Reply.of(inOrder, reply::failed));
    }

    /** Makes a failure an answer too, so that one member's does not hide what the others answered. */
    private static Reply<Bytes> encodingFailure(Reply<Bytes> answer) {
        return Reply.of(
                result -> answer.ok(Step.encoded(out -> out.bool(true).raw(result))),
                failure -> answer.ok(Step.encoded(out -> failure.encode(out.bool(false)))));
    }

    private int partition(Decoder in) {
        int partition = in.smallVarint();
        if (partition >= site.cluster().state().ring().size())
            throw new RefusedException("there is no partition " + partition);
        return partition;
    }

    private Decoder restoring(Decoder in) {
        if (site.cluster().state().entries().containsKey(Survey.RESTORE_ENTRY)) return in;
        throw new RefusedException("no restore is under way");
    }

    /** Handoff moves a copy only towards the head of a preference list, so none slips past a reader from the tail. */
    private List<NodeId> readingOrder(int partition) {
        ClusterState state = site.cluster().state();
        List<List<NodeId>> lists = Stream.of(state.ring(), Objects.requireNonNullElse(state.nextRing(), state.ring()))
                .map(ring -> ring.preferenceList(partition))
                .toList();
        Comparator<NodeId> byPlace = Comparator.comparingInt(node -> lists.stream()
                .mapToInt(list -> list.indexOf(node))
                .filter(place -> place >= 0)
                .reduce(Integer.MAX_VALUE, Math::min));
        return Survey.membersOf(state).stream().sorted(byPlace.reversed()).toList();
    }

    private void route(List<Bytes> pieces, Reply<Bytes> reply) {
        Map<NodeId, List<Bytes>> shares = new TreeMap<>();
        for (Bytes piece : pieces) {
            for (NodeId node : loader.loadersOf(Piece.decode(piece)))
                shares.computeIfAbsent(node, _ -> new ArrayList<>()).add(piece);
        }
        Gather.<Map.Entry<NodeId, List<Bytes>>, Bytes>all(
                shares.entrySet(),
                (share, loaded) -> call(share.getKey(), new Step(Step.Op.LOAD, Step.listOf(share.getValue())), loaded),
                Reply.of(_ -> reply.ok(Bytes.EMPTY), reply::failed));
    }

    static void guarded(Reply<Bytes> reply, Runnable work) {
        try {
            work.run();
        } catch (FailedException
                | RefusedException
                | MalformedException
                | DamagedException
                | WriteRefusedException
                | RowStream.LostRowsException problem) {
            reply.failed(Failure.of(Failure.Reason.UNAVAILABLE, String.valueOf(problem.getMessage())));
        }
    }
}
