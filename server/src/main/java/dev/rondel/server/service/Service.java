package dev.rondel.server.service;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.config.Endpoint;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Loop;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import dev.rondel.server.stats.Stats;
import dev.rondel.txn.Transactions;
import dev.rondel.vnode.Database;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.protocol.Blobs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that a node does for its clients, whichever protocol they speak. Used only on the loop. A call that cannot be
 * served throws a {@link RequestException}, or gives a future that fails with one.
 */
public final class Service {
    /** The Riak release whose interface is served. Clients choose their features by it. */
    public static final String RIAK_VERSION = "3.2.0";

    private final Loop loop;
    private final Cluster cluster;
    private final Database database;
    private final Limits limits;
    private final Stats meter;
    private final List<Supplier<Map<String, Long>>> gauges = new ArrayList<>();
    private final Admission admission;
    private final Turnstile turnstile;
    private final PropertyService properties;
    private final ObjectService objects;
    private final DataTypeService dataTypes;
    private final QueryService queries;
    private final TransactionService transactions;

    public Service(Loop loop, Cluster cluster, Database database, Transactions transactions, Limits limits) {
        this.loop = loop;
        this.cluster = cluster;
        this.database = database;
        this.limits = limits;
        this.meter = new Stats(loop, database.counts());
        this.admission = new Admission(limits);
        this.turnstile = new Turnstile(loop);
        this.properties = new PropertyService(cluster);
        Calls calls = new Calls(loop, database, meter, admission);
        VersionedKeys versioned = new VersionedKeys(loop, transactions, calls);
        this.objects = new ObjectService(loop, calls, versioned, properties, meter, limits);
        this.dataTypes = new DataTypeService(calls, versioned, properties, admission, limits);
        this.queries = new QueryService(database.queries(), cluster, properties, objects, admission);
        this.transactions = new TransactionService(transactions, calls, properties, objects);
    }

    public ObjectService objects() {
        return objects;
    }

    public DataTypeService dataTypes() {
        return dataTypes;
    }

    public TransactionService transactions() {
        return transactions;
    }

    public QueryService queries() {
        return queries;
    }

    public PropertyService properties() {
        return properties;
    }

    public Admission admission() {
        return admission;
    }

    public Turnstile turnstile() {
        return turnstile;
    }

    /** Where the front ends record what they do. */
    public Stats meter() {
        return meter;
    }

    public Limits limits() {
        return limits;
    }

    public Loop loop() {
        return loop;
    }

    public NodeId node() {
        return cluster.self();
    }

    public ClusterState clusterState() {
        return cluster.state();
    }

    /** The members' Protocol Buffers addresses, as far as they are known. */
    public CompletableFuture<Map<NodeId, Endpoint>> addresses() {
        CompletableFuture<Map<NodeId, Endpoint>> found = new CompletableFuture<>();
        database.queries().addresses(found::complete);
        return found;
    }

    /** For an update that names no key. */
    public Bytes newKeyName() {
        return Tokens.random(loop.random());
    }

    /** For a put that names no key. An immutable bucket's keys are made from their content. */
    public Bytes newKeyName(BucketId bucket, Bytes content) {
        BucketProps props = cluster.state().props(bucket);
        return props != null && props.isImmutable() ? Blobs.keyOf(content) : newKeyName();
    }

    public List<Database.Replica> preflist(Key key) {
        return database.preflist(key, properties.forObject(key).nVal());
    }

    /** Adds statistics of the parts that the service does not know. */
    public void report(Supplier<Map<String, Long>> gauge) {
        gauges.add(gauge);
    }

    /** A snapshot of the statistics: Longs, Strings and lists of Strings. */
    public SortedMap<String, Object> stats() {
        Ring ring = cluster.state().ring();
        SortedMap<String, Object> stats = requestStats();
        gauges.forEach(gauge -> stats.putAll(gauge.get()));
        stats.put("nodename", node().toString());
        stats.put(
                "connected_nodes",
                names(cluster.state().members().stream()
                        .map(Member::node)
                        .filter(other -> !other.equals(node()) && cluster.isReachable(other))));
        stats.put("ring_members", names(ring.members().stream()));
        stats.put("ring_num_partitions", (long) ring.size());
        stats.put("ring_creation_size", (long) ring.size());
        stats.put(
                "ring_ownership",
                ring.members().stream()
                        .map(member -> "{'" + member + "'," + ring.vnodeCount(member, 1) + "}")
                        .collect(Collectors.joining(",", "[", "]")));
        stats.put("storage_backend", "rondel_log");
        stats.put("riak_kv_version", RIAK_VERSION);
        queries.report(stats);
        return stats;
    }

    /** The part of the statistics that is cheap enough to ask for every second. */
    public SortedMap<String, Object> requestStats() {
        SortedMap<String, Object> stats = meter.snapshot();
        stats.put("requests_active", (long) admission.running());
        stats.put("request_bytes_active", admission.heldBytes());
        return stats;
    }

    private static List<String> names(Stream<NodeId> nodes) {
        return nodes.map(NodeId::toString).toList();
    }
}
