package dev.rondel.ring.shell;

import static dev.rondel.ring.shell.TestNode.eventually;
import static dev.rondel.ring.shell.TestNode.freeId;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.ring.NodeId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GossipTest {
    private final NodeId a = freeId("a");
    private final NodeId b = freeId("b");
    private final NodeId c = freeId("c");
    private final NodeId d = freeId("d");
    private final List<TestNode> nodes = new ArrayList<>();

    @AfterEach
    void stop() {
        nodes.forEach(TestNode::close);
    }

    @Test
    void twoClustersMergeAndANodeRejoinsWhileAnotherIsDown() throws IOException {
        TestNode first = start(a, b);
        TestNode second = start(b, a);
        TestNode third = start(c, d);
        TestNode fourth = start(d, c);
        eventually(() -> view(second).equals("a b") && view(fourth).equals("c d"));

        nodes.forEach(node -> node.keep(a, b, c, d));
        eventually(() -> nodes.stream().allMatch(node -> view(node).equals("a b c d")));

        first.close();
        third.close();
        TestNode restarted = start(c, a, b, d);
        eventually(() -> view(restarted).equals("(a) b c d") && view(second).equals("(a) b c d"));

        Stream.of(second, restarted, fourth).forEach(node -> node.keep(b, c, d));
        eventually(() -> view(second).equals("b c d"));
        assertThat(second.reaches(restarted)).isTrue();
    }

    private TestNode start(NodeId id, NodeId... peers) throws IOException {
        TestNode node = new TestNode(id, Links.TICK_MILLIS, peers);
        nodes.add(node);
        node.run(node.gossip::start);
        return node;
    }

    /** The members' names, in brackets if unreachable. */
    private static String view(TestNode node) {
        return node.ask(node.gossip::members).stream()
                .map(member -> (member.reachable() ? "%s" : "(%s)")
                        .formatted(member.node().name()))
                .collect(Collectors.joining(" "));
    }
}
