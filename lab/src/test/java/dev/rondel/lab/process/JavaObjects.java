package dev.rondel.lab.process;

import static dev.rondel.lab.process.JavaClient.newBucket;
import static dev.rondel.lab.process.JavaClient.newKey;
import static dev.rondel.lab.process.JavaClient.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.basho.riak.client.api.RiakClient;
import com.basho.riak.client.api.cap.Quorum;
import com.basho.riak.client.api.cap.VClock;
import com.basho.riak.client.api.commands.buckets.FetchBucketProperties;
import com.basho.riak.client.api.commands.buckets.ResetBucketProperties;
import com.basho.riak.client.api.commands.buckets.StoreBucketProperties;
import com.basho.riak.client.api.commands.kv.DeleteValue;
import com.basho.riak.client.api.commands.kv.FetchValue;
import com.basho.riak.client.api.commands.kv.MultiFetch;
import com.basho.riak.client.api.commands.kv.StoreValue;
import com.basho.riak.client.api.commands.kv.UpdateValue;
import com.basho.riak.client.core.operations.PingOperation;
import com.basho.riak.client.core.query.BucketProperties;
import com.basho.riak.client.core.query.Location;
import com.basho.riak.client.core.query.Namespace;
import com.basho.riak.client.core.query.RiakObject;
import com.basho.riak.client.core.query.indexes.LongIntIndex;
import com.basho.riak.client.core.query.links.RiakLink;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What Basho's Java client can do with objects and bucket properties. {@link JavaClientIT} runs it. */
interface JavaObjects {
    RiakClient client();

    @Test
    default void pings() throws Exception {
        var ping = client().getRiakCluster().execute(new PingOperation());
        ping.await();

        assertThat(ping.isSuccess()).isTrue();
    }

    @Test
    default void keepsAValueWithItsMetadata() throws Exception {
        Location key = newKey("plain");
        RiakObject object = text("héllo").setCharset("UTF-8");
        object.getUserMeta().put("colour", "green");
        object.getIndexes().getIndex(LongIntIndex.named("age")).add(42L);
        object.getLinks().addLink(new RiakLink("people", "ann", "friend"));
        assertThat(fetch(key).isNotFound()).isTrue();

        client().execute(new StoreValue.Builder(object).withLocation(key).build());

        RiakObject found = fetch(key).getValue(RiakObject.class);
        assertThat(found.getValue()).isEqualTo(object.getValue());
        assertThat(found.getContentType()).startsWith("text/plain");
        assertThat(found.getUserMeta().get("colour")).isEqualTo("green");
        assertThat(found.getIndexes().getIndex(LongIntIndex.named("age")).values())
                .containsExactly(42L);
        assertThat(found.getLinks().getLinks()).containsExactly(new RiakLink("people", "ann", "friend"));
        assertThat(found.getVTag()).isNotEmpty();
        assertThat(found.getLastModified()).isPositive();
    }

    @Test
    default void keepsConcurrentWritesAsSiblingsUntilOneCoversThem() throws Exception {
        Location key = newKey("plain");
        client().execute(store(key, "a").build());
        client().execute(store(key, "b").build());
        FetchValue.Response siblings = fetch(key);
        assertThat(JavaClient.values(siblings.getValues())).containsExactlyInAnyOrder("a", "b");

        var resolved = client().execute(store(key, "ab")
                .withVectorClock(siblings.getVectorClock())
                .withOption(StoreValue.Option.RETURN_BODY, true)
                .build());

        assertThat(JavaClient.values(resolved.getValues())).containsExactly("ab");
        assertThat(JavaClient.values(fetch(key).getValues())).containsExactly("ab");
    }

    @Test
    default void readsThenWritesInAnUntypedBucket() throws Exception {
        Location key = newKey("default");
        client().execute(store(key, "old").build());

        client().execute(new UpdateValue.Builder(key)
                .withUpdate(new UpdateValue.Update<RiakObject>() {
                    @Override
                    public RiakObject apply(RiakObject original) {
                        return text(original.getValue() + " and new");
                    }
                })
                .build());

        assertThat(JavaClient.values(fetch(key).getValues())).containsExactly("old and new");
    }

    @Test
    default void generatesAKey() throws Exception {
        Namespace bucket = newBucket("plain");

        var stored = client().execute(
                        new StoreValue.Builder(text("v")).withNamespace(bucket).build());

        assertThat(JavaClient.values(
                        fetch(new Location(bucket, stored.getGeneratedKey())).getValues()))
                .containsExactly("v");
    }

    @Test
    default void answersHeadAndUnchangedReads() throws Exception {
        Location key = newKey("plain");
        var stored = client().execute(store(key, "v")
                .withOption(StoreValue.Option.RETURN_HEAD, true)
                .build());

        var head = client().execute(new FetchValue.Builder(key)
                .withOption(FetchValue.Option.HEAD, true)
                .build());
        var again = client().execute(new FetchValue.Builder(key)
                .withOption(FetchValue.Option.IF_MODIFIED, head.getVectorClock())
                .build());

        assertThat(stored.getValue(RiakObject.class).hasValue()).isFalse();
        assertThat(head.getValue(RiakObject.class).hasValue()).isFalse();
        assertThat(again.isUnchanged()).isTrue();
    }

    @Test
    default void refusesWritesWhoseConditionFails() throws Exception {
        Location key = newKey("plain");
        client().execute(store(key, "first")
                .withOption(StoreValue.Option.IF_NONE_MATCH, true)
                .build());
        VClock first = fetch(key).getVectorClock();
        client().execute(ifNotModified(key, "second", first));

        assertThatThrownBy(() -> client().execute(ifNotModified(key, "late", first)))
                .hasRootCauseMessage("modified");
        assertThatThrownBy(() -> client().execute(store(key, "late")
                        .withOption(StoreValue.Option.IF_NONE_MATCH, true)
                        .build()))
                .hasRootCauseMessage("match_found");
        assertThat(JavaClient.values(fetch(key).getValues())).containsExactly("second");
    }

    @Test
    default void deletesAndWritesAgain() throws Exception {
        Location key = newKey("plain");
        client().execute(store(key, "v").build());

        client().execute(new DeleteValue.Builder(key)
                .withVClock(fetch(key).getVectorClock())
                .build());

        assertThat(fetch(key).isNotFound()).isTrue();
        var tombstone = client().execute(new FetchValue.Builder(key)
                .withOption(FetchValue.Option.DELETED_VCLOCK, true)
                .build());
        client().execute(store(key, "again")
                .withVectorClock(tombstone.getVectorClock())
                .build());
        assertThat(JavaClient.values(fetch(key).getValues())).containsExactly("again");
    }

    @Test
    default void takesEveryQuorumOption() throws Exception {
        Location key = newKey("plain");

        client().execute(store(key, "v")
                .withOption(StoreValue.Option.W, Quorum.quorumQuorum())
                .withOption(StoreValue.Option.DW, new Quorum(2))
                .withOption(StoreValue.Option.PW, new Quorum(2))
                .withOption(StoreValue.Option.SLOPPY_QUORUM, false)
                .withOption(StoreValue.Option.N_VAL, 3)
                .withTimeout(30_000)
                .build());
        var found = client().execute(new FetchValue.Builder(key)
                .withOption(FetchValue.Option.R, Quorum.oneQuorum())
                .withOption(FetchValue.Option.PR, Quorum.oneQuorum())
                .withOption(FetchValue.Option.NOTFOUND_OK, false)
                .withOption(FetchValue.Option.BASIC_QUORUM, true)
                .withTimeout(30_000)
                .build());

        assertThat(JavaClient.values(found.getValues())).containsExactly("v");
        assertThatThrownBy(() -> client().execute(store(key, "no")
                        .withOption(StoreValue.Option.W, new Quorum(4))
                        .build()))
                .hasRootCauseMessage("{n_val_violation,3}");
    }

    @Test
    default void fetchesManyKeysAtOnce() throws Exception {
        List<Location> keys = Stream.generate(() -> newKey("plain")).limit(20).toList();
        for (Location key : keys) client().execute(store(key, key.toString()).build());

        var replies = client().execute(
                        new MultiFetch.Builder().addLocations(keys).build())
                .getResponses();

        assertThat(replies)
                .hasSize(20)
                .allSatisfy(reply -> assertThat(JavaClient.values(reply.get().getValues()))
                        .containsExactly(reply.getQueryInfo().toString()));
    }

    @Test
    default void setsAndResetsBucketProperties() throws Exception {
        Namespace bucket = newBucket("plain");

        client().execute(new StoreBucketProperties.Builder(bucket)
                .withAllowMulti(false)
                .withR(1)
                .withNotFoundOk(false)
                .build());
        // Each request goes to the next node, which may learn of a change a moment after it is acknowledged.
        Patience.await("the change")
                .until(
                        () -> properties(bucket),
                        now -> !now.getAllowMulti()
                                && !now.getNotFoundOk()
                                && now.getR().getIntValue() == 1);
        client().execute(new ResetBucketProperties.Builder(bucket).build());
        BucketProperties reset =
                Patience.await("the reset").until(() -> properties(bucket), BucketProperties::getAllowMulti);

        assertThat(reset.getNVal()).isEqualTo(3);
        assertThat(reset.getR()).isEqualTo(Quorum.quorumQuorum());
    }

    private BucketProperties properties(Namespace bucket) throws Exception {
        return client().execute(new FetchBucketProperties.Builder(bucket).build())
                .getBucketProperties();
    }

    private FetchValue.Response fetch(Location key) throws Exception {
        return client().execute(new FetchValue.Builder(key).build());
    }

    private static StoreValue.Builder store(Location key, String value) {
        return new StoreValue.Builder(text(value)).withLocation(key);
    }

    private static StoreValue ifNotModified(Location key, String value, VClock since) {
        return store(key, value)
                .withVectorClock(since)
                .withOption(StoreValue.Option.IF_NOT_MODIFIED, true)
                .build();
    }
}
