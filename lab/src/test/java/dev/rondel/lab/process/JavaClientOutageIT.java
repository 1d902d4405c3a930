package dev.rondel.lab.process;

import static dev.rondel.lab.process.JavaClient.newBucket;
import static dev.rondel.lab.process.JavaClient.newKey;
import static dev.rondel.lab.process.JavaClient.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.basho.riak.client.api.RiakClient;
import com.basho.riak.client.api.commands.datatypes.CounterUpdate;
import com.basho.riak.client.api.commands.datatypes.FetchCounter;
import com.basho.riak.client.api.commands.datatypes.FetchMap;
import com.basho.riak.client.api.commands.datatypes.FetchSet;
import com.basho.riak.client.api.commands.datatypes.MapUpdate;
import com.basho.riak.client.api.commands.datatypes.RegisterUpdate;
import com.basho.riak.client.api.commands.datatypes.SetUpdate;
import com.basho.riak.client.api.commands.datatypes.UpdateCounter;
import com.basho.riak.client.api.commands.datatypes.UpdateMap;
import com.basho.riak.client.api.commands.datatypes.UpdateSet;
import com.basho.riak.client.api.commands.kv.FetchValue;
import com.basho.riak.client.api.commands.kv.StoreValue;
import com.basho.riak.client.core.query.Location;
import com.basho.riak.client.core.query.Namespace;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
class JavaClientOutageIT {
    private final Namespace objects = newBucket("plain");
    private final Location counter = newKey("counters");
    private final Location set = newKey("sets");
    private final Location map = newKey("maps");
    private final AtomicInteger rounds = new AtomicInteger();
    private volatile boolean stop;
    private RiakClient client;

    @Test
    void noRequestFailsWhileANodeIsKilledAndRestarted(Cluster cluster) throws Exception {
        client = JavaClient.connect(cluster);
        FutureTask<?> load = new FutureTask<>(() -> {
            while (!stop) writeAndReadBack(Integer.toString(rounds.getAndIncrement()));
            return null;
        });
        new Thread(load).start();
        for (Stage stage : Stage.values()) {
            stage.enter(cluster);
            int goal = rounds.get() + 30;
            Patience.await("progress at " + stage).until(() -> rounds.get() >= goal || load.isDone());
        }
        stop = true;
        load.get();

        assertThat(client.execute(new FetchSet.Builder(set).build())
                        .getDatatype()
                        .view())
                .hasSize(rounds.get());
        assertThat(client.execute(new FetchMap.Builder(map).build())
                        .getDatatype()
                        .view())
                .hasSize(rounds.get());
        // The client resends the one increment that the killed node may have applied without answering.
        assertThat(client.execute(new FetchCounter.Builder(counter).build())
                        .getDatatype()
                        .view())
                .isBetween((long) rounds.get(), rounds.get() + 1L);
    }

    @AfterEach
    void disconnect() throws Exception {
        stop = true;
        if (client != null) client.shutdown().get();
    }

    private void writeAndReadBack(String name) throws Exception {
        Location key = new Location(objects, name);
        client.execute(new StoreValue.Builder(text(name)).withLocation(key).build());
        client.execute(new UpdateCounter.Builder(counter, new CounterUpdate(1)).build());
        client.execute(new UpdateSet.Builder(set, new SetUpdate().add(name)).build());
        client.execute(new UpdateMap.Builder(map, new MapUpdate().update(name, new RegisterUpdate(name))).build());
        assertThat(JavaClient.values(
                        client.execute(new FetchValue.Builder(key).build()).getValues()))
                .containsOnly(name);
    }
}
