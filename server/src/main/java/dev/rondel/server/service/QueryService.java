package dev.rondel.server.service;

import dev.rondel.config.BucketId;
import dev.rondel.config.Quorum;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.Cluster;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.query.Coverage;
import dev.rondel.vnode.query.Hit;
import dev.rondel.vnode.query.Hits;
import dev.rondel.vnode.query.Listing;
import dev.rondel.vnode.query.Queries;
import dev.rondel.vnode.query.Search;
import dev.rondel.vnode.query.Slice;
import dev.rondel.vnode.query.Window;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Listings, index queries and coverage plans. A timeout of zero means none. */
public final class QueryService {
    /** About what a query that has more to give keeps of each node's last step. */
    private static final long STEP_BYTES = 192 << 10;

    private final Queries queries;
    private final Cluster cluster;
    private final Admission admission;
    private final PropertyService properties;
    private final ObjectService objects;
    private final LongAdder activeListings = new LongAdder();
    private final LongAdder activeIndexQueries = new LongAdder();

    QueryService(
            Queries queries, Cluster cluster, PropertyService properties, ObjectService objects, Admission admission) {
        this.cluster = cluster;
        this.admission = admission;
        this.queries = queries;
        this.properties = properties;
        this.objects = objects;
    }

    public Feed<Hit> buckets(Bytes type, long timeoutMillis) {
        properties.checkType(type);
        return new Results(Search.buckets(type), Window.all(timeoutMillis), activeListings);
    }

    public Feed<Hit> keys(BucketId bucket, long timeoutMillis) {
        properties.forBucket(bucket);
        return new Results(Search.keys(bucket), Window.all(timeoutMillis), activeListings);
    }

    public Feed<Hit> index(IndexQuery query) {
        properties.forBucket(query.bucket());
        return new Results(query.search(), query.window(), activeIndexQueries);
    }

    /** Each object is as the first replica that has it gives it. */
    public Feed<Bodies.Body> bodies(IndexQuery query) {
        Options options = new Options();
        options.r = Quorum.ONE;
        options.notfoundOk = false;
        options.basicQuorum = false;
        return new Bodies(index(query), name -> objects.get(new Key(query.bucket(), name), options));
    }

    public CompletableFuture<List<Coverage.Stop>> coverage(
            BucketId bucket, long minSlices, @Nullable Bytes replaced, List<Bytes> unavailable) {
        properties.forBucket(bucket);
        Coverage.Order order = new Coverage.Order(
                bucket,
                minSlices,
                replaced == null ? null : sliceOf(replaced),
                unavailable.stream().map(QueryService::sliceOf).toList());
        CompletableFuture<List<Coverage.Stop>> plan = new CompletableFuture<>();
        queries.plan(order, completing(plan, bucket));
        return plan;
    }

    void report(Map<String, Object> stats) {
        stats.put("list_fsm_active", activeListings.sum());
        stats.put("index_fsm_active", activeIndexQueries.sum());
    }

    static Slice sliceOf(Bytes context) {
        try {
            return Slice.of(context);
        } catch (MalformedException e) {
            throw RequestException.invalid("Invalid cover context: " + e.getMessage());
        }
    }

    private static <T> Reply<T> completing(CompletableFuture<T> future, BucketId bucket) {
        return Reply.of(
                future::complete,
                failure -> future.completeExceptionally(Errors.of(failure, new Key(bucket, Bytes.EMPTY))));
    }

    private final class Results implements Feed<Hit> {
        private final BucketId bucket;
        private final Listing listing;
        private final LongAdder active;
        private final Admission.Hold hold = admission.newHold();
        private boolean isActive;

        Results(Search search, Window window, LongAdder active) {
            this.bucket = search.bucket();
            this.listing = queries.search(search, window);
            this.active = active;
        }

        @Override
        public CompletableFuture<Part<Hit>> next() {
            if (!isActive) active.increment();
            isActive = true;
            CompletableFuture<Hits> batch = new CompletableFuture<>();
            listing.next(completing(batch, bucket));
            return batch.thenApply(found -> {
                boolean keepsSteps = isActive && !found.isLast();
                if (keepsSteps
                        && !hold.tryResize(
                                STEP_BYTES * cluster.state().members().size())) throw Errors.overload();
                Bytes continuation = found.continuation();
                return new Part<>(
                        found.hits(), found.isLast(), continuation == null ? null : IndexQuery.asText(continuation));
            });
        }

        @Override
        public void close() {
            if (isActive) active.decrement();
            isActive = false;
            hold.release();
            listing.abandon();
        }
    }
}
