package dev.rondel.lab.process;

import static dev.rondel.lab.process.JavaClient.newBucket;
import static dev.rondel.lab.process.JavaClient.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.basho.riak.client.api.RiakClient;
import com.basho.riak.client.api.cap.Quorum;
import com.basho.riak.client.api.commands.buckets.ListBuckets;
import com.basho.riak.client.api.commands.indexes.BigIntIndexQuery;
import com.basho.riak.client.api.commands.indexes.BinIndexQuery;
import com.basho.riak.client.api.commands.indexes.IntIndexQuery;
import com.basho.riak.client.api.commands.kv.CoveragePlan;
import com.basho.riak.client.api.commands.kv.FullBucketRead;
import com.basho.riak.client.api.commands.kv.ListKeys;
import com.basho.riak.client.api.commands.kv.StoreValue;
import com.basho.riak.client.core.operations.CoveragePlanOperation.Response.CoverageEntry;
import com.basho.riak.client.core.query.Location;
import com.basho.riak.client.core.query.Namespace;
import com.basho.riak.client.core.query.RiakObject;
import com.basho.riak.client.core.query.indexes.LongIntIndex;
import com.basho.riak.client.core.query.indexes.StringBinIndex;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Index queries, listings and coverage plans through Basho's Java client. */
interface JavaQueries {
    List<String> NAMES = List.of("ann", "bob", "cy", "dee", "eve");

    RiakClient client();

    /** A query asks one replica, so each write waits for as many as there are. */
    int nodesUp();

    private Namespace people() throws Exception {
        Namespace bucket = newBucket("plain");
        for (String name : NAMES) {
            RiakObject person = text("is " + name);
            person.getIndexes().getIndex(LongIntIndex.named("rank")).add(2L - NAMES.indexOf(name));
            person.getIndexes().getIndex(StringBinIndex.named("name")).add(name);
            client().execute(new StoreValue.Builder(person)
                    .withLocation(new Location(bucket, name))
                    .withOption(StoreValue.Option.W, new Quorum(nodesUp()))
                    .build());
        }
        return bucket;
    }

    @Test
    default void queriesIndexesInPages() throws Exception {
        Namespace bucket = people();
        IntIndexQuery.Response first = client().execute(new IntIndexQuery.Builder(bucket, "rank", -2L, 1L)
                .withKeyAndIndex(true)
                .withPaginationSort(true)
                .withMaxResults(3)
                .build());
        assertThat(first.getEntries())
                .extracting(entry ->
                        entry.getIndexKey() + entry.getRiakObjectLocation().getKeyAsString())
                .containsExactly("-2eve", "-1dee", "0cy");
        IntIndexQuery.Response rest = client().execute(new IntIndexQuery.Builder(bucket, "rank", -2L, 1L)
                .withContinuation(first.getContinuation())
                .build());
        assertThat(rest.getEntries())
                .extracting(entry -> entry.getRiakObjectLocation().getKeyAsString())
                .containsExactly("bob");
        assertThat(rest.hasContinuation()).isFalse();

        BigInteger huge = BigInteger.TEN.pow(40);
        assertThat(client().execute(new BigIntIndexQuery.Builder(bucket, "rank", huge.negate(), huge).build())
                        .getEntries())
                .hasSameSizeAs(NAMES);
        assertThat(client().execute(new BinIndexQuery.Builder(bucket, "name", "a", "z")
                                .withRegexTermFilter("e$")
                                .build())
                        .getEntries())
                .extracting(entry -> entry.getRiakObjectLocation().getKeyAsString())
                .containsExactly("dee", "eve");
    }

    @Test
    default void listsKeysAndBuckets() throws Exception {
        Namespace bucket = people();
        assertThat(client().execute(new ListKeys.Builder(bucket).build()))
                .extracting(Location::getKeyAsString)
                .isEqualTo(NAMES);
        assertThat(client().execute(new ListBuckets.Builder("plain").build()))
                .contains(bucket)
                .doesNotHaveDuplicates();
    }

    @Test
    default void readsAWholeBucketByItsCoveragePlan() throws Exception {
        Namespace bucket = people();
        CoveragePlan.Response plan = client().execute(
                        CoveragePlan.Builder.create(bucket).withMinPartitions(4).build());
        // A node that has just restarted is left out while it is owed hints.
        assertThat(plan.hosts()).hasSizeBetween(2, nodesUp());
        List<String> values = new ArrayList<>();
        for (CoverageEntry slice : plan) {
            FullBucketRead read = new FullBucketRead.Builder(bucket, slice.getCoverageContext())
                    .withReturnBody(true)
                    .build();
            for (FullBucketRead.Response.Entry entry : client().execute(read).getEntries())
                values.addAll(JavaClient.values(entry.getFetchedValue().getValues()));
        }
        assertThat(values)
                .containsExactlyInAnyOrderElementsOf(
                        NAMES.stream().map(name -> "is " + name).toList());
    }
}
