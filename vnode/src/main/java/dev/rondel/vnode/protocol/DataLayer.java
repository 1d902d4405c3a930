package dev.rondel.vnode.protocol;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.NodeSettings;
import dev.rondel.config.SiblingRule;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.Loop;
import dev.rondel.storage.Store;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Database;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.StoredObject;
import dev.rondel.vnode.VnodeHost;
import dev.rondel.vnode.WriteOptions;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.local.HashTrees;
import dev.rondel.vnode.local.Hints;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.local.Values;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One node's vnodes, coordinators and background repair, behind {@link Database}. Used only on the loop. */
public final class DataLayer implements Database {
    private static final int CHANNEL = 0;
    private static final long BACKGROUND_TICK_MILLIS = 100;

    /** A read of a value stored by reference starts again if the replica it chose is lost. */
    private static final int FETCH_ATTEMPTS = 3;

    private final Site site;
    private final Parts parts;
    private final List<Vnode> vnodes;
    private final ReadRepair readRepair;
    private final Handoff handoff;
    private final Rebalance rebalance;

    /** Subscribes to the cluster, so it must be made before that starts. */
    public DataLayer(Loop loop, Cluster cluster, Store store, VnodeHost host, NodeSettings settings) {
        site = new Site(loop, cluster, store, host, settings, new Counts());
        HashTrees trees = new HashTrees(site);
        parts = new Parts(
                site,
                new Values(site, trees),
                new Hints(site),
                trees,
                new Sessions(loop),
                new Calls<>(site, CHANNEL, Request::decode, this::vnode));
        vnodes = IntStream.range(0, cluster.state().ring().size())
                .mapToObj(partition -> new Vnode(partition, parts))
                .toList();
        readRepair = new ReadRepair(parts);
        handoff = new Handoff(parts);
        rebalance = new Rebalance(parts);
        parts.values().clearAbandonedStaging();
        for (Runnable tick :
                List.<Runnable>of(parts.sessions()::tick, readRepair::tick, rebalance::tick, handoff::tick)) {
            loop.every(BACKGROUND_TICK_MILLIS, tick);
        }
        if (settings.antiEntropy()) loop.every(BACKGROUND_TICK_MILLIS, new AntiEntropy(parts)::tick);
    }

    /** For the layers built on this one. */
    public Site site() {
        return site;
    }

    /** This node's own copies. */
    public Values values() {
        return parts.values();
    }

    private Vnode vnode(int partition) {
        return vnodes.get(partition);
    }

    @Override
    public void get(Key key, ReadOptions options, Reply<StoredObject> reply) {
        admit(key, reply, id -> {
            Reply<List<Read.Answer>> read = Reply.of(
                    answers -> reply.ok(Siblings.read(answers, id.props().siblingRule())), reply::failed);
            return new Read(parts, readRepair, id, options, atLeast(options), deadline(options), read)::start;
        });
    }

    @Override
    public void fetch(Key key, Kind kind, Selection selection, ReadOptions options, Reply<Page> reply) {
        admit(key, reply, id -> {
            Request.Select select = new Request.Select(id.key(), kind, Tokens.opened(selection), atLeast(options));
            return () -> fetch(id, select, options, deadline(options), FETCH_ATTEMPTS, reply);
        });
    }

    private void fetch(
            ValueId id, Request.Select select, ReadOptions options, long deadline, int attempts, Reply<Page> reply) {
        Fetch fetch = new Fetch(parts, id, select.kind(), select.selection(), deadline, Reply.of(reply::ok, failure -> {
            boolean retry = failure.reason() != Failure.Reason.REFUSED
                    && attempts > 1
                    && site.loop().nowMillis() < deadline;
            if (retry) fetch(id, select, options, deadline, attempts - 1, reply);
            else reply.failed(failure);
        }));
        new Read(parts, readRepair, id, options, select.atLeast(), deadline, Reply.of(fetch::from, reply::failed))
                .start();
    }

    private static CausalContext atLeast(ReadOptions options) {
        return Objects.requireNonNullElse(Tokens.context(options.atLeast()), CausalContext.EMPTY);
    }

    private long deadline(ReadOptions options) {
        return site.loop().nowMillis() + options.timeoutMillis();
    }

    @Override
    public void put(Key key, Content content, @Nullable Bytes vclock, WriteOptions options, Reply<Bytes> reply) {
        admit(key, reply, id -> {
            SiblingRule rule = id.props().siblingRule();
            boolean replaceAll =
                    rule == SiblingRule.LAST_WRITE_WINS || (rule == SiblingRule.OVERWRITE_IF_BLIND && vclock == null);
            return write(
                    id,
                    new Update(Kind.OBJECT, new Operation.Write(content.encode(), replaceAll), Tokens.context(vclock)),
                    options,
                    reply);
        });
    }

    @Override
    public void update(
            Key key,
            Kind kind,
            Operation operation,
            @Nullable Bytes context,
            WriteOptions options,
            Reply<Bytes> reply) {
        admit(key, reply, id -> write(id, new Update(kind, operation, Tokens.context(context)), options, reply));
    }

    private Runnable write(ValueId id, Update update, WriteOptions options, Reply<Bytes> reply) {
        Reply<CausalContext> written =
                Reply.of(context -> reply.ok(requireNonNull(Tokens.ofContext(context))), reply::failed);
        return new Forward(parts, id, new Request.Coordinate(id.key(), update, options), written)::start;
    }

    /** Checks the request, and starts it outside the try so that it is answered only once. */
    private void admit(Key key, Reply<?> reply, Function<ValueId, Runnable> check) {
        Runnable start;
        try {
            ValueId id = site.idOf(key);
            if (id == null) throw new FailedException(Failure.of(Failure.Reason.UNKNOWN_TYPE));
            start = check.apply(id);
        } catch (FailedException refusal) {
            start = () -> reply.failed(refusal.failure());
        }
        start.run();
    }

    @Override
    public List<Replica> preflist(Key key, int nVal) {
        ValueId id = site.idOf(key);
        if (id == null) return List.of();
        Preference nodes = Preference.reachable(site, id, nVal, true);
        return nodes.nodes().stream()
                .map(node -> new Replica(id.partition(), node, nodes.primaries().contains(node)))
                .toList();
    }

    @Override
    public List<Transfer> transfers() {
        return handoff.transfers(rebalance::isNewOwner);
    }

    @Override
    public Counts counts() {
        return site.counts();
    }
}
