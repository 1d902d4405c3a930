package dev.rondel.lab.process;

import static dev.rondel.lab.process.TestBucket.bytes;
import static dev.rondel.lab.process.TestBucket.fetch;
import static dev.rondel.lab.process.TestBucket.get;
import static dev.rondel.lab.process.TestBucket.put;
import static dev.rondel.lab.process.TestBucket.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.rondel.pb.Quorums;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
class PartitionIT {
    private static final int KEYS = 100;

    private final TestBucket bucket = new TestBucket();

    @Test
    void bothSidesTakeWritesAtOnceAndConvergeWithNoReads(Cluster cluster) throws Exception {
        NodeProcess minority = cluster.node(1);
        List<NodeProcess> majority = List.of(cluster.node(2), cluster.node(3));
        put(minority, bucket.putRequest("contested", bytes("before")).setDw(Quorums.ALL));
        bucket.add(minority, "removed");
        bucket.add(minority, "added again");
        ByteString vclock = get(minority, bucket.getRequest("contested")).getVclock();
        ByteString context = fetch(minority, bucket.fetchRequest("sets")).getContext();

        cluster.control("partition", "1", "2,3");
        try {
            FutureTask<@Nullable Void> otherSide = new FutureTask<>(() -> {
                write(majority.get(0), "majority", vclock);
                bucket.add(majority.get(1), "added again");
                return null;
            });
            new Thread(otherSide, "majority").start();
            write(minority, "minority", vclock);
            update(minority, bucket.removeRequest("removed", context));
            update(minority, bucket.removeRequest("added again", context));
            otherSide.get();
            assertThatThrownBy(() -> put(
                            minority, bucket.putRequest("refused", bytes("v")).setPw(2)))
                    .hasMessage("{pw_val_unsatisfied,2,1}");
            assertThat(TestBucket.values(
                            minority, bucket.getRequest("contested").setR(1)))
                    .containsExactly("minority");
            assertThat(bucket.values(majority.get(1), "contested")).containsExactly("majority");

            cluster.control("heal");
            cluster.heal();

            // Each node is read while it can reach no other, so that no read can be what repaired it.
            cluster.control("partition", "1", "2", "3");
            for (NodeProcess node : cluster.nodes()) assertHoldsBothSidesWrites(node);
        } finally {
            cluster.control("heal");
        }
    }

    private void write(NodeProcess node, String side, ByteString vclock) throws IOException {
        for (int i = 0; i < KEYS; i++) bucket.put(node, side + i, side);
        put(node, bucket.putRequest("contested", bytes(side)).setVclock(vclock));
        bucket.increment(node, 5);
        bucket.add(node, side);
    }

    private void assertHoldsBothSidesWrites(NodeProcess node) throws IOException {
        for (String side : List.of("minority", "majority")) {
            for (int i = 0; i < KEYS; i++) {
                assertThat(TestBucket.values(node, bucket.getRequest(side + i).setR(1)))
                        .as("%s on %s", side + i, node.directory())
                        .containsExactly(side);
            }
        }
        assertThat(TestBucket.values(node, bucket.getRequest("contested").setR(1)))
                .containsExactlyInAnyOrder("minority", "majority");
        assertThat(TestBucket.values(node, bucket.getRequest("refused").setR(1)))
                .isEmpty();
        assertThat(fetch(node, bucket.fetchRequest("counters").setR(1))
                        .getValue()
                        .getCounterValue())
                .isEqualTo(10);
        assertThat(fetch(node, bucket.fetchRequest("sets").setR(1)).getValue().getSetValueList())
                .containsExactly(bytes("added again"), bytes("majority"), bytes("minority"));
    }
}
