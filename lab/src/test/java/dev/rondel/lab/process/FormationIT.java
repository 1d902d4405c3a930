package dev.rondel.lab.process;

import static dev.rondel.lab.process.TestBucket.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.pb.Connection;
import dev.rondel.pb.Quorums;
import dev.rondel.pb.RpbBucketKeyPreflistItem;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbGetBucketKeyPreflistReq;
import dev.rondel.pb.RpbGetReq;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FormationIT {
    private static final int KEYS = 100;

    private final TestBucket bucket = new TestBucket();
    private final List<String> keys = new ArrayList<>();

    @Test
    void aClusterGrowsFromOneNodeToTwoThreeAndFiveAndKeepsItsData() throws IOException {
        try (Cluster cluster = Cluster.unformed("formation", 5)) {
            Cluster.start(cluster.nodes());
            NodeProcess first = cluster.node(1);
            activate(first, "plain", "{\"props\":{}}");
            activate(first, "counters", "{\"props\":{\"datatype\":\"counter\"}}");

            int members = 1;
            for (int size : new int[] {1, 2, 3, 5}) {
                List<NodeProcess> nodes = cluster.nodes().subList(0, size);
                if (size > members) join(cluster.nodes().subList(members, size), first);
                members = size;
                Cluster.awaitSettled(nodes);

                NodeProcess newest = cluster.node(size);
                assertThat(newest.admin("member-status").lines().filter(line -> line.startsWith("valid")))
                        .hasSize(size);
                assertEveryPrimaryHoldsItsKeys(nodes);
                store(newest);
            }
            assertThat(TestBucket.fetch(first, bucket.fetchRequest("counters"))
                            .getValue()
                            .getCounterValue())
                    .isEqualTo(keys.size());
            assertThat(first.directory().resolve("members"))
                    .content()
                    .contains(first.name(), cluster.node(5).name());
        }
    }

    private static void activate(NodeProcess node, String type, String json) throws IOException {
        assertThat(node.admin("bucket-type", "create", type, json)).contains(type + " created");
        assertThat(node.admin("bucket-type", "activate", type)).contains(type + " has been activated");
    }

    private static void join(List<NodeProcess> newcomers, NodeProcess member) throws IOException {
        for (NodeProcess newcomer : newcomers) newcomer.admin("cluster", "join", member.name());
        String plan = member.admin("cluster", "plan");
        for (NodeProcess newcomer : newcomers) assertThat(plan).contains(newcomer.name());
        member.admin("cluster", "commit");
    }

    private void store(NodeProcess node) throws IOException {
        for (int i = 0; i < KEYS; i++) {
            String key = Integer.toString(keys.size());
            TestBucket.put(node, bucket.putRequest(key, bytes(key)).setDw(Quorums.ALL));
            keys.add(key);
        }
        bucket.increment(node, KEYS);
    }

    private void assertEveryPrimaryHoldsItsKeys(List<NodeProcess> nodes) throws IOException {
        try (Connection newest = nodes.getLast().connect()) {
            for (String key : keys) {
                // An absent copy does not count toward pr once notfound_ok is off.
                RpbGetReq read = bucket.getRequest(key)
                        .setPr(Quorums.ALL)
                        .setNotfoundOk(false)
                        .build();
                assertThat(newest.get(read).getContentList())
                        .as("key %s of %d nodes", key, nodes.size())
                        .extracting(RpbContent::getValue)
                        .containsExactly(bytes(key));

                var preflist = newest.preflist(RpbGetBucketKeyPreflistReq.newBuilder()
                        .setType(read.getType())
                        .setBucket(read.getBucket())
                        .setKey(read.getKey())
                        .build());
                assertThat(preflist.getPreflistList())
                        .hasSize(Math.min(3, nodes.size()))
                        .allMatch(RpbBucketKeyPreflistItem::getPrimary)
                        .extracting(RpbBucketKeyPreflistItem::getNode)
                        .doesNotHaveDuplicates();
            }
        }
    }
}
