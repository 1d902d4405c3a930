package dev.rondel.lab.sim;

import dev.rondel.config.BucketId;
import dev.rondel.config.Quorum;
import dev.rondel.crdt.Element;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Database;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.StoredObject;
import dev.rondel.vnode.WriteOptions;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.query.Listing;
import dev.rondel.vnode.query.Queries;
import dev.rondel.vnode.query.Search;
import dev.rondel.vnode.query.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Requests to one node's {@link Database}. Options that are not set follow the bucket's n_val, with majority quorums
 * that are sloppy. Each request starts in the node's next turn.
 */
public final class SimClient {
    private static final Bytes INDEX = Bytes.utf8("value_bin");

    private final SimCluster sim;
    private final SimNode node;
    private @Nullable Integer nVal;
    private @Nullable Integer r;
    private @Nullable Integer w;
    private @Nullable Integer dw;
    private int pr;
    private int pw;
    private boolean isOnPrimaries;
    private int nodeConfirms;
    private boolean notfoundOk = true;
    private boolean basicQuorum;
    private boolean sloppy = true;
    private long timeoutMillis = 10_000;
    private @Nullable Bytes atLeast;

    SimClient(SimCluster sim, SimNode node) {
        this.sim = sim;
        this.node = node;
    }

    public SimClient nVal(int replicas) {
        nVal = replicas;
        return this;
    }

    public SimClient r(int replicas) {
        r = replicas;
        return this;
    }

    /** Sets dw too, unless that is set apart. */
    public SimClient w(int replicas) {
        w = replicas;
        return this;
    }

    public SimClient dw(int replicas) {
        dw = replicas;
        return this;
    }

    public SimClient pr(int primaries) {
        pr = primaries;
        return this;
    }

    public SimClient pw(int primaries) {
        pw = primaries;
        return this;
    }

    /** Sets pr and pw to a majority. */
    SimClient onPrimaries() {
        isOnPrimaries = true;
        return this;
    }

    /** Has a write wait for every primary. */
    SimClient everywhere(Key key) {
        isOnPrimaries = false;
        return w(nValOf(key)).pw(nValOf(key));
    }

    public SimClient nodeConfirms(int nodes) {
        nodeConfirms = nodes;
        return this;
    }

    public SimClient notfoundOk(boolean on) {
        notfoundOk = on;
        return this;
    }

    public SimClient basicQuorum(boolean on) {
        basicQuorum = on;
        return this;
    }

    public SimClient sloppy(boolean on) {
        sloppy = on;
        return this;
    }

    public SimClient timeout(long millis) {
        timeoutMillis = millis;
        return this;
    }

    public SimClient atLeast(@Nullable Bytes context) {
        atLeast = context;
        return this;
    }

    public ReadOptions readOptions(Key key) {
        int n = nValOf(key);
        return new ReadOptions(
                n,
                orMajority(r, n),
                isOnPrimaries ? majorityOf(n) : pr,
                nodeConfirms,
                notfoundOk,
                basicQuorum,
                sloppy,
                timeoutMillis,
                atLeast);
    }

    public WriteOptions writeOptions(Key key) {
        int n = nValOf(key);
        return new WriteOptions(
                bucketNValOf(key),
                n,
                orMajority(w, n),
                orMajority(dw == null ? w : dw, n),
                isOnPrimaries ? majorityOf(n) : pw,
                nodeConfirms,
                sloppy,
                timeoutMillis);
    }

    private int nValOf(Key key) {
        return nVal != null ? nVal : bucketNValOf(key);
    }

    private int bucketNValOf(Key key) {
        ValueId id = node.data().site().idOf(key);
        return id == null ? 1 : id.props().nVal();
    }

    private static int orMajority(@Nullable Integer quorum, int n) {
        return quorum == null ? majorityOf(n) : quorum;
    }

    private static int majorityOf(int n) {
        return Quorum.QUORUM.resolve(n);
    }

    public Pending<StoredObject> get(Key key) {
        ReadOptions options = readOptions(key);
        return request(reply -> node.data().get(key, options, reply));
    }

    /** Reads an object and waits for the values of its live siblings, sorted. */
    public List<String> values(Key key) {
        return values(get(key).get());
    }

    public static List<String> values(StoredObject object) {
        return texts(object.siblings().stream().map(StoredObject.Sibling::content));
    }

    static List<String> texts(Stream<Content> siblings) {
        return siblings.filter(content -> !content.deleted())
                .map(content -> content.value().toUtf8())
                .sorted()
                .toList();
    }

    public Pending<Bytes> put(Key key, String value) {
        return put(key, value, null);
    }

    public Pending<Bytes> put(Key key, String value, @Nullable Bytes vclock) {
        return put(key, content(value, List.of(), node.loop().wallMicros()), vclock);
    }

    static Content content(String value, List<Content.Pair> terms, long modifiedMicros) {
        return new Content(Bytes.utf8(value), null, null, null, List.of(), List.of(), terms, false, modifiedMicros);
    }

    public Pending<Bytes> put(Key key, Content content, @Nullable Bytes vclock) {
        WriteOptions options = writeOptions(key);
        return request(reply -> node.data().put(key, content, vclock, options, reply));
    }

    /** Stores an object whose value is also its term in the index {@link #INDEX}. */
    Pending<Bytes> putIndexed(Key key, String value, @Nullable Bytes vclock) {
        List<Content.Pair> terms = List.of(new Content.Pair(INDEX, Bytes.utf8(value)));
        return put(key, content(value, terms, node.loop().wallMicros()), vclock);
    }

    /** The terms of all that {@link #putIndexed} has stored in the bucket, read in pages of this size. */
    Pending<List<String>> terms(BucketId bucket, long pageSize) {
        return search(Search.terms(bucket, INDEX, Bytes.EMPTY, Bytes.utf8("~"), null), pageSize);
    }

    Pending<List<String>> keys(BucketId bucket, long pageSize) {
        return search(Search.keys(bucket), pageSize);
    }

    private Pending<List<String>> search(Search search, long pageSize) {
        Queries queries = node.data().queries();
        Function<@Nullable Bytes, Listing> pages =
                from -> queries.search(search, new Window(null, from, pageSize, timeoutMillis));
        return request(reply -> drain(pages.apply(null), pages, new ArrayList<>(), reply));
    }

    private static void drain(
            Listing page, Function<@Nullable Bytes, Listing> pages, List<String> terms, Reply<List<String>> reply) {
        page.next(Reply.of(
                hits -> {
                    hits.hits().forEach(hit -> terms.add(hit.term().toUtf8()));
                    if (!hits.isLast()) drain(page, pages, terms, reply);
                    else if (hits.continuation() != null) drain(pages.apply(hits.continuation()), pages, terms, reply);
                    else reply.ok(terms);
                },
                reply::failed));
    }

    /** Deletes an object. */
    public Pending<Bytes> delete(Key key, @Nullable Bytes vclock) {
        return put(key, Content.tombstone(node.loop().wallMicros()), vclock);
    }

    public Pending<Bytes> update(Key key, Kind kind, Operation operation) {
        return update(key, kind, operation, null);
    }

    public Pending<Bytes> update(Key key, Kind kind, Operation operation, @Nullable Bytes context) {
        WriteOptions options = writeOptions(key);
        return request(reply -> node.data().update(key, kind, operation, context, options, reply));
    }

    public Pending<Fetched> fetch(Key key, Kind kind) {
        return fetch(key, kind, Selection.ALL);
    }

    public Pending<Fetched> fetch(Key key, Kind kind, Selection selection) {
        ReadOptions options = readOptions(key);
        return request(reply -> node.data().fetch(key, kind, selection, options, gather(new ArrayList<>(), reply)));
    }

    private static Reply<Page> gather(List<Element> elements, Reply<Fetched> reply) {
        return Reply.of(
                page -> {
                    elements.addAll(page.elements());
                    Page.Rest rest = page.rest();
                    if (rest != null) rest.next(gather(elements, reply));
                    else
                        reply.ok(
                                new Fetched(page.context(), page.found(), page.count(), elements, page.continuation()));
                },
                reply::failed);
    }

    /** Any other request that is made on the node's loop and answered once. */
    public <T> Pending<T> request(Consumer<Reply<T>> start) {
        Pending<T> pending = new Pending<>(sim, node);
        node.loop().execute(() -> start.accept(pending));
        return pending;
    }
}
