package dev.rondel.lab.process;

import com.basho.riak.client.api.RiakClient;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Every operation of Basho's Java client, at each {@link Stage}, through one client. */
@ExtendWith(SharedCluster.class)
@ParameterizedClass
@EnumSource(Stage.class)
class JavaClientIT implements JavaObjects, JavaDataTypes, JavaQueries {
    private static Cluster cluster;
    private static RiakClient client;

    @Parameter
    Stage stage;

    @BeforeAll
    static void connect(Cluster shared) {
        cluster = shared;
        client = JavaClient.connect(shared);
    }

    @BeforeParameterizedClassInvocation
    static void enter(Stage stage) throws IOException {
        stage.enter(cluster);
    }

    @AfterAll
    static void disconnect() throws Exception {
        client.shutdown().get();
    }

    @Override
    public int nodesUp() {
        return stage == Stage.ONE_KILLED ? 2 : 3;
    }

    @Override
    public RiakClient client() {
        return client;
    }
}
