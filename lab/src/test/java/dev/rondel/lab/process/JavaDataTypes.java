package dev.rondel.lab.process;

import static dev.rondel.lab.process.JavaClient.newBucket;
import static dev.rondel.lab.process.JavaClient.newKey;
import static dev.rondel.lab.process.JavaClient.strings;
import static org.assertj.core.api.Assertions.assertThat;

import com.basho.riak.client.api.RiakClient;
import com.basho.riak.client.api.commands.datatypes.Context;
import com.basho.riak.client.api.commands.datatypes.CounterUpdate;
import com.basho.riak.client.api.commands.datatypes.FetchCounter;
import com.basho.riak.client.api.commands.datatypes.FetchHll;
import com.basho.riak.client.api.commands.datatypes.FetchMap;
import com.basho.riak.client.api.commands.datatypes.FetchSet;
import com.basho.riak.client.api.commands.datatypes.FlagUpdate;
import com.basho.riak.client.api.commands.datatypes.HllUpdate;
import com.basho.riak.client.api.commands.datatypes.MapUpdate;
import com.basho.riak.client.api.commands.datatypes.RegisterUpdate;
import com.basho.riak.client.api.commands.datatypes.SetUpdate;
import com.basho.riak.client.api.commands.datatypes.UpdateCounter;
import com.basho.riak.client.api.commands.datatypes.UpdateHll;
import com.basho.riak.client.api.commands.datatypes.UpdateMap;
import com.basho.riak.client.api.commands.datatypes.UpdateSet;
import com.basho.riak.client.api.commands.kv.DeleteValue;
import com.basho.riak.client.core.query.Location;
import com.basho.riak.client.core.query.Namespace;
import com.basho.riak.client.core.query.crdt.types.RiakMap;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What Basho's Java client can do with data types. {@link JavaClientIT} runs it. */
interface JavaDataTypes {
    RiakClient client();

    @Test
    default void counts() throws Exception {
        Namespace bucket = newBucket("counters");
        var created = client().execute(new UpdateCounter.Builder(bucket, new CounterUpdate(10))
                .withReturnDatatype(true)
                .build());
        Location key = new Location(bucket, created.getGeneratedKey());

        client().execute(new UpdateCounter.Builder(key, new CounterUpdate(-13)).build());

        assertThat(created.getDatatype().view()).isEqualTo(10);
        assertThat(count(key)).isEqualTo(-3);
    }

    @Test
    default void removesFromASetOnlyWhatItsContextSaw() throws Exception {
        Location key = newKey("sets");
        client().execute(new UpdateSet.Builder(
                        key, new SetUpdate().add("a").add("b").add("c"))
                .build());
        Context seen = client().execute(new FetchSet.Builder(key).build()).getContext();
        client().execute(new UpdateSet.Builder(key, new SetUpdate().add("b")).build());

        client().execute(new UpdateSet.Builder(key, new SetUpdate().remove("a").remove("b"))
                .withContext(seen)
                .build());

        assertThat(members(key)).containsExactlyInAnyOrder("b", "c");
    }

    @Test
    default void deletesASet() throws Exception {
        Location key = newKey("sets");
        client().execute(new UpdateSet.Builder(key, new SetUpdate().add("a")).build());

        client().execute(new DeleteValue.Builder(key).build());

        assertThat(members(key)).isEmpty();
    }

    @Test
    default void keepsEveryKindOfFieldInANestedMap() throws Exception {
        Location key = newKey("maps");
        MapUpdate fields = new MapUpdate()
                .update("visits", new CounterUpdate(3))
                .update("name", new RegisterUpdate("Ann"))
                .update("admin", new FlagUpdate(true))
                .update("tags", new SetUpdate().add("x").add("y"))
                .update("home", new MapUpdate().update("city", new RegisterUpdate("Oslo")));
        var created = client().execute(new UpdateMap.Builder(key, fields)
                .withReturnDatatype(true)
                .build());
        assertThat(created.getDatatype().getFlag("admin").view()).isTrue();

        MapUpdate changes = new MapUpdate()
                .removeRegister("name")
                .update("admin", new FlagUpdate(false))
                .update("tags", new SetUpdate().remove("x"))
                .update("visits", new CounterUpdate(1));
        client().execute(new UpdateMap.Builder(key, changes)
                .withContext(created.getContext())
                .build());

        RiakMap map = client().execute(new FetchMap.Builder(key).build()).getDatatype();
        assertThat(strings(map.view().keySet())).containsExactlyInAnyOrder("visits", "admin", "tags", "home");
        assertThat(map.getCounter("visits").view()).isEqualTo(4);
        assertThat(map.getFlag("admin").view()).isFalse();
        assertThat(strings(map.getSet("tags").view())).containsExactly("y");
        assertThat(map.getMap("home").getRegister("city").view()).hasToString("Oslo");
    }

    @Test
    default void estimatesDistinctMembers() throws Exception {
        Location key = newKey("hlls");

        client().execute(new UpdateHll.Builder(key, new HllUpdate().addAll(List.of("a", "b", "c"))).build());
        client().execute(new UpdateHll.Builder(key, new HllUpdate().addAll(List.of("c", "d"))).build());

        assertThat(client().execute(new FetchHll.Builder(key).build()).getCardinality())
                .isEqualTo(4);
    }

    private long count(Location key) throws Exception {
        return client().execute(new FetchCounter.Builder(key).build())
                .getDatatype()
                .view();
    }

    private List<String> members(Location key) throws Exception {
        return strings(client().execute(new FetchSet.Builder(key).build())
                .getDatatype()
                .view());
    }
}
