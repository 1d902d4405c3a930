package dev.rondel.vnode.protocol;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.NodeSettings;
import dev.rondel.config.SiblingRule;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.RefusedException;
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
import dev.rondel.vnode.local.Fence;
import dev.rondel.vnode.local.HashTrees;
import dev.rondel.vnode.local.Hints;
import dev.rondel.vnode.local.Orphans;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.local.Values;
import dev.rondel.vnode.query.Queries;
import dev.rondel.vnode.reap.Reaper;
import dev.rondel.vnode.shard.HashedValues;
import dev.rondel.vnode.shard.ShardKeys;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One node's vnodes, coordinators and background repair, behind {@link Database}. Used only on the loop. */
public final class DataLayer implements Database {
    private static final int CHANNEL = 0;
    private static final int KEYS_COUNTED_FOR_STATUS = 100_000;
    private static final long BACKGROUND_TICK_MILLIS = 100;

    private final Site site;
    private final Parts parts;
    private final List<Vnode> vnodes;
    private final ReadRepair readRepair;
    private final Replicas replicas;
    private final HashedValues hashed;
    private final Blobs blobs;
    private final Queries queries;
    private final Handoff handoff;
    private final Rebalance rebalance;
    private final Scrub scrub;

    /** Subscribes to the cluster, so it must be made before that starts. */
    public DataLayer(Loop loop, Cluster cluster, Store store, VnodeHost host, NodeSettings settings) {
        site = new Site(loop, cluster, store, host, settings, new Counts(), new Fence(loop, cluster, store));
        HashTrees trees = new HashTrees(site);
        Values values = new Values(site, trees);
        parts = new Parts(
                site,
                values,
                new Hints(site),
                trees,
                new Sessions(loop),
                new Loans(site, values),
                new Calls<>(site, CHANNEL, Request::decode, this::vnode));
        vnodes = IntStream.range(0, cluster.state().ring().size())
                .mapToObj(partition -> new Vnode(partition, parts))
                .toList();
        readRepair = new ReadRepair(parts);
        Updates updates = new Updates(parts);
        replicas = new Replicas(parts, readRepair, updates);
        hashed = new HashedValues(replicas);
        blobs = new Blobs(parts, readRepair);
        new Reaper(site, parts.values(), parts.hints());
        AntiEntropy antiEntropy = new AntiEntropy(parts);
        queries = new Queries(site, parts.values(), parts.hints(), antiEntropy::isMending);
        handoff = new Handoff(parts);
        rebalance = new Rebalance(parts);
        parts.values().clearAbandonedStaging();
        for (Runnable tick : List.<Runnable>of(
                parts.sessions()::tick, parts.loans()::tick, updates::tick, readRepair::tick, rebalance::tick)) {
            loop.every(BACKGROUND_TICK_MILLIS, tick);
        }

        loop.every(Handoff.TICK_MILLIS, handoff::tick);
        loop.every(BACKGROUND_TICK_MILLIS, new Orphans(site, parts.values())::tick);
        if (settings.antiEntropy())
            loop.every(BACKGROUND_TICK_MILLIS, () -> antiEntropy.tickUnlessOwed(queries::isOwed));
        scrub = new Scrub(parts, antiEntropy);
        loop.every(BACKGROUND_TICK_MILLIS, scrub::tick);
        // After this task, which makes the layers above too: each part has then recorded its doubts.
        loop.execute(store::damageNoted);
    }

    /** For the layers built on this one. */
    public Site site() {
        return site;
    }

    /** This node's own copies. */
    public Values values() {
        return parts.values();
    }

    public Hints hints() {
        return parts.hints();
    }

    public Scrub scrub() {
        return scrub;
    }

    private Vnode vnode(int partition) {
        return vnodes.get(partition);
    }

    @Override
    public void get(Key key, ReadOptions options, Reply<StoredObject> reply) {
        admit(key, reply, id -> {
            if (ShardKeys.isHashed(id.props())) return hashed.get(id, options, reply);
            if (id.props().isImmutable()) {
                CausalContext atLeast = atLeast(options);
                return () -> blobs.get(key, id, options, atLeast, deadline(options), reply);
            }
            Reply<List<Read.Answer>> read = Reply.of(
                    answers -> reply.ok(Siblings.read(answers, id.props().siblingRule())), reply::failed);
            return new Read(parts, readRepair, id, options, atLeast(options), deadline(options), read)::start;
        });
    }

    @Override
    public void fetch(Key key, Kind kind, Selection selection, ReadOptions options, Reply<Page> reply) {
        admit(key, reply, id -> {
            if (ShardKeys.isHashed(id.props())) return hashed.fetch(id, kind, selection, options, reply);
            Selection opened = Tokens.opened(selection);
            CausalContext atLeast = atLeast(options);
            return () -> replicas.fetch(id, kind, opened, options, atLeast, deadline(options), reply);
        });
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
            if (id.props().isImmutable()) Blobs.checkPut(key, content);
            SiblingRule rule = id.props().siblingRule();
            boolean replaceAll = id.props().isImmutable()
                    || rule == SiblingRule.LAST_WRITE_WINS
                    || (rule == SiblingRule.OVERWRITE_IF_BLIND && vclock == null);
            return write(id, Kind.OBJECT, new Operation.Write(content.encode(), replaceAll), vclock, options, reply);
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
        admit(key, reply, id -> write(id, kind, operation, context, options, reply));
    }

    private Runnable write(
            ValueId id,
            Kind kind,
            Operation operation,
            @Nullable Bytes context,
            WriteOptions options,
            Reply<Bytes> reply) {
        operation.checkDepth();
        if (id.props().isImmutable() && kind != Kind.OBJECT) throw Blobs.refusal("it holds no counters");
        if (ShardKeys.isHashed(id.props())) return hashed.update(id, kind, operation, context, options, reply);
        Update update = new Update(kind, operation, Tokens.context(context));
        Reply<CausalContext> written =
                Reply.of(stored -> reply.ok(requireNonNull(Tokens.ofContext(stored))), reply::failed);
        return () -> replicas.update(id, update, options, written);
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
        } catch (RefusedException refusal) {
            start = () -> reply.failed(Failure.of(refusal));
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
        return transfers(KEYS_COUNTED_FOR_STATUS);
    }

    /** Counting a transfer's keys means reading them, so it stops at this many. */
    public List<Transfer> transfers(int mostKeysCounted) {
        return handoff.transfers(rebalance::isNewOwner, mostKeysCounted);
    }

    public Inspector inspector() {
        return new Inspector(parts);
    }

    @Override
    public Queries queries() {
        return queries;
    }

    @Override
    public Counts counts() {
        return site.counts();
    }
}
