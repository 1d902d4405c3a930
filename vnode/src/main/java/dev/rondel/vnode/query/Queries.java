package dev.rondel.vnode.query;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.config.Endpoint;
import dev.rondel.ring.NodeId;
import dev.rondel.storage.DamagedException;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.local.Hints;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.Values;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Secondary indexes, listings and coverage plans: one node's part in all of them. Used only on the loop. */
public final class Queries {
    private static final int CHANNEL = 1;
    private static final long REBUILD_CHECK_MILLIS = 5000;
    private static final Pattern ANY_HOST = Pattern.compile("0\\.0\\.0\\.0|\\[[0:]+\\]");

    private final Site site;
    private final Values values;
    private final Calls<Queries> calls;
    private final Laggards laggards;
    private final Addresses addresses;
    private final Rebuild rebuild;

    /** It must be made before the cluster starts, and before any value is written. */
    public Queries(Site site, Values values, Hints hints, BooleanSupplier isMending) {
        this.site = site;
        this.values = values;
        calls = new Calls<>(site, CHANNEL, Inquiry::decode, partition -> this);
        laggards = new Laggards(site, hints, isMending, calls);
        addresses = new Addresses(site, calls);
        Indexer indexer = new Indexer(site, values);
        values.follow(indexer);
        rebuild = new Rebuild(site, values, indexer);
        site.loop().execute(rebuild::startIfNeeded);
        site.loop().every(REBUILD_CHECK_MILLIS, rebuild::startIfNeeded);
    }

    /** Does no work until the first batch is asked for. */
    public Listing search(Search search, Window window) {
        return new Listing(this, search, window);
    }

    public void plan(Coverage.Order order, Reply<List<Coverage.Stop>> reply) {
        new Coverage(this, order, reply).plan();
    }

    /** Gives the Protocol Buffers address of each member that has told this node its own. */
    public void addresses(Consumer<Map<NodeId, Endpoint>> then) {
        addresses.find(then);
    }

    Site site() {
        return site;
    }

    Calls<Queries> calls() {
        return calls;
    }

    /** Whether some node has lately said that this one lacks writes, which are on their way. */
    public boolean isOwed(NodeId node) {
        return laggards.includes(node);
    }

    Laggards laggards() {
        return laggards;
    }

    @Nullable
    Failure refusalOf(BucketId bucket, @Nullable Slice slice) {
        BucketProps props = site.cluster().state().props(bucket);
        if (props == null) return Failure.of(Failure.Reason.UNKNOWN_TYPE);
        if (props.isTransactional()) {
            return Failure.of(
                    Failure.Reason.REFUSED,
                    "bucket type '%s' is transactional, and has no listings, indexes or coverage plans; use scan"
                            .formatted(bucket.type()));
        }
        if (slice == null
                || slice.partitions().length() <= site.cluster().state().ring().size()) return null;
        return Failure.of(Failure.Reason.REFUSED, "Invalid cover context: it is for a larger ring");
    }

    void scan(Inquiry.Scan scan, Reply<Inquiry.Step> reply) {
        Inquiry.Step step;
        try {
            step = holdsAllOf(scan) ? new Scanner(site, values, scan).step() : null;
        } catch (DamagedException damage) {
            step = null;
        }
        if (step == null) reply.failed(Cover.gap());
        else reply.ok(step);
    }

    /** Asked at every step, as the ring may have changed since the coordinator chose this node. */
    private boolean holdsAllOf(Inquiry.Scan scan) {
        site.counts().add(Counts.Event.VNODE_INDEX_READS);
        return refusalOf(scan.search().bucket(), scan.slice()) == null
                && new Cover(site, laggards, scan.search()).isWholeAt(site.self(), scan.partitions())
                && rebuild.isWhole();
    }

    Endpoint address() {
        Endpoint listener = site.settings().pbListener();
        return ANY_HOST.matcher(listener.host()).matches()
                ? new Endpoint(site.self().host(), listener.port())
                : listener;
    }
}
