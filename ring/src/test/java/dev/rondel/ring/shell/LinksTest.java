package dev.rondel.ring.shell;

import static dev.rondel.ring.shell.TestNode.eventually;
import static dev.rondel.ring.shell.TestNode.freeId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LinksTest {
    private static final long QUICK_TICK_MILLIS = 40;

    private final NodeId a = freeId("a");
    private final NodeId b = freeId("b");
    private final List<TestNode> nodes = new ArrayList<>();

    @AfterEach
    void stop() {
        nodes.forEach(TestNode::close);
    }

    @Test
    void dialsThatCrossMakeOneLinkWithNoFlap() throws IOException {
        for (int round = 0; round < 10; round++) {
            TestNode first = start(a, Links.TICK_MILLIS);
            TestNode second = start(b, Links.TICK_MILLIS);
            first.loop.execute(() -> first.links.keepLinksTo(Set.of(b)));
            second.loop.execute(() -> second.links.keepLinksTo(Set.of(a)));
            awaitLink(first, second);
            exchange(first, second);

            assertThat(first.reachability).containsExactly(true);
            assertThat(second.reachability).containsExactly(true);
            stop();
        }
    }

    @Test
    void messagesOfAnySizeArriveWholeAndInOrder() throws IOException {
        TestNode sender = start(a, Links.TICK_MILLIS, b);
        TestNode receiver = start(b, Links.TICK_MILLIS);
        awaitLink(sender, receiver);
        Random random = new Random(1);
        List<Bytes> messages = new ArrayList<>();
        for (int size : new int[] {0, 1, (1 << 20) - 6, 3, 1 << 20, 50 << 20}) messages.add(noise(random, size));
        for (int i = 0; i < 20_000; i++) messages.add(noise(random, random.nextInt(300)));

        sender.run(() -> messages.forEach(message -> {
            int cut = random.nextInt(message.length() + 1);
            assertThat(sender.links.send(b, message.slice(0, cut), message.from(cut)))
                    .isTrue();
        }));

        eventually(() -> receiver.messages.size() == messages.size());
        assertThat(List.copyOf(receiver.messages)).isEqualTo(messages);
    }

    @Test
    void aFullQueueFirstAsksForPatienceAndThenRefuses() throws IOException {
        TestNode sender = start(a, Links.TICK_MILLIS, b);
        TestNode receiver = start(b, Links.TICK_MILLIS);
        awaitLink(sender, receiver);
        Bytes large = Bytes.wrap(new byte[50 << 20]);

        long fitting = Links.MAX_QUEUED_BYTES / large.length() + 1;

        sender.run(() -> {
            assertThat(sender.links.send(b, Bytes.EMPTY, large)).isTrue();
            assertThat(sender.links.hasRoom(b)).isTrue();
            int accepted = 1;
            while (sender.links.send(b, Bytes.EMPTY, large)) accepted++;
            assertThat(accepted).isEqualTo(fitting);
            assertThat(sender.links.send(b, Bytes.EMPTY, Bytes.utf8("a refusal")))
                    .isTrue();
            assertThat(sender.links.hasRoom(b)).isFalse();
        });

        eventually(() -> receiver.messages.size() == fitting + 1);
        assertThat(sender.ask(() -> sender.links.hasRoom(b))).isTrue();
    }

    @Test
    void anAbsentPeerIsTriedAndThenFoundEachTimeItStarts() throws IOException {
        TestNode steady = start(b, Links.TICK_MILLIS, a);
        eventually(() -> steady.ask(steady.links::hasTriedAll));
        assertThat(steady.ask(() -> steady.links.send(a, Bytes.EMPTY, Bytes.EMPTY)))
                .isFalse();

        for (int round = 0; round < 2; round++) {
            TestNode fickle = start(a, Links.TICK_MILLIS);
            awaitLink(steady, fickle);
            exchange(steady, fickle);
            fickle.close();
            eventually(() -> !steady.reaches(fickle));
        }
        assertThat(steady.reachability).containsExactly(true, false, true, false);
    }

    @Test
    void aPausedNodeIsSuspectedButWakesWithItsLinkIntact() throws IOException {
        TestNode watcher = start(b, QUICK_TICK_MILLIS, a);
        TestNode sleeper = start(a, Links.TICK_MILLIS / 2, b);
        awaitLink(watcher, sleeper);

        sleeper.pause();
        eventually(() -> !watcher.reaches(sleeper));
        assertThat(watcher.send(sleeper, Bytes.EMPTY, Bytes.EMPTY)).isFalse();
        sleeper.resume();

        awaitLink(watcher, sleeper);
        exchange(watcher, sleeper);
        assertThat(sleeper.reachability).containsExactly(true);
    }

    @Test
    void aLinkThatLeadsNowhereGivesWayToTheRestartedPeer() throws IOException {
        TestNode steady = start(a, Links.TICK_MILLIS);
        try (Socket vanished = new Socket(a.host(), a.port())) {
            vanished.getOutputStream().write(handshake(new Hello(b, a, 1, null)).toArray());
            eventually(() -> steady.reachability.equals(List.of(true)));

            TestNode restarted = start(b, Links.TICK_MILLIS, a);
            eventually(() -> restarted.reaches(steady));
            exchange(steady, restarted);
            assertThat(steady.reachability).containsExactly(true, false, true);
        }
    }

    @Test
    void strangersAreCutOffAndHarmNoLink() throws IOException {
        TestNode node = start(a, Links.TICK_MILLIS, b);
        TestNode peer = start(b, Links.TICK_MILLIS);
        awaitLink(node, peer);
        NodeId stranger = new NodeId("z", a.host(), 1);
        byte[] newerVersion = handshake(new Hello(stranger, a, 1, null)).toArray();
        newerVersion[Frames.PREFIX_BYTES + "rondel-link".length()]++;

        for (Bytes input : List.of(
                Bytes.utf8("GET / HTTP/1.1\r\n\r\n"),
                noise(new Random(2), 1000),
                control(Bytes.utf8("rondel-link\1\7")),
                control(Bytes.EMPTY),
                Bytes.wrap(newerVersion),
                handshake(new Hello(b, stranger, 1, null)),
                handshake(new Hello(a, a, 1, null)),
                handshake(new Hello(stranger, a, 1, null)).concat(Bytes.utf8("~~~~")),
                Bytes.EMPTY)) {
            try (Socket socket = new Socket(a.host(), a.port())) {
                socket.setSoTimeout(60_000);
                socket.getOutputStream().write(input.toArray());
                socket.getInputStream().readAllBytes();
            }
        }

        assertThat(node.messages).isEmpty();
        exchange(node, peer);
        assertThat(peer.reachability).containsExactly(true);
    }

    @Test
    void aReceiverThatThrowsKeepsItsLink() throws IOException {
        TestNode first = start(a, Links.TICK_MILLIS, b);
        TestNode second = start(b, Links.TICK_MILLIS);
        awaitLink(first, second);

        first.send(second, Bytes.utf8("throw"), Bytes.EMPTY);

        exchange(first, second);
        assertThat(second.reachability).containsExactly(true);
    }

    @Test
    void aBusyPortIsNamed() throws IOException {
        TestNode holder = start(a, Links.TICK_MILLIS);

        assertThatThrownBy(() -> new Links(holder.loop, a))
                .hasMessage("cannot listen on 127.0.0.1:%d: Address already in use", a.port());
    }

    private TestNode start(NodeId id, long tickMillis, NodeId... peers) throws IOException {
        TestNode node = new TestNode(id, tickMillis, peers);
        nodes.add(node);
        return node;
    }

    private static void awaitLink(TestNode first, TestNode second) {
        eventually(() -> first.reaches(second) && second.reaches(first));
    }

    private static void exchange(TestNode first, TestNode second) {
        assertThat(first.send(second, Bytes.utf8("pi"), Bytes.utf8("ng"))).isTrue();
        assertThat(second.send(first, Bytes.utf8("po"), Bytes.utf8("ng"))).isTrue();
        eventually(() -> second.messages.remove(Bytes.utf8("ping")));
        eventually(() -> first.messages.remove(Bytes.utf8("pong")));
    }

    private static Bytes handshake(Hello hello) {
        return control(hello.encode()).concat(control(Bytes.EMPTY));
    }

    private static Bytes control(Bytes payload) {
        return Bytes.wrap(ByteBuffer.allocate(4).putInt(~payload.length()).array())
                .concat(payload);
    }

    private static Bytes noise(Random random, int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return Bytes.wrap(bytes);
    }
}
