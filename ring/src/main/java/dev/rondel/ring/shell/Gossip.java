package dev.rondel.ring.shell;

import static java.util.Objects.requireNonNull;

import dev.rondel.ring.NodeId;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this node in one Akka cluster with the peers that it keeps links to, and passes the verdicts of Akka's
 * failure detector to the {@link Links}. Nothing waits for it. Used only on the loop, but for {@link #close}.
 *
 * <p>There are no seed nodes. Each node announces its {@link Seat} on its links, and joins the oldest Akka
 * cluster that it hears of; if there is none, the least of the linked nodes founds one. Akka cannot merge two
 * clusters, so a node that hears of an older one drops its actor system and joins with a new one. A node with
 * no peers runs none.
 */
public final class Gossip implements AutoCloseable {
    /** What Akka Cluster holds of a node: a status such as {@code Joining} or {@code Up}, and its verdict. */
    public record Member(NodeId node, String status, boolean reachable) {}

    private static final Logger LOG = LoggerFactory.getLogger(Gossip.class);
    private static final long REVIEW_MILLIS = 500;
    private static final int MAX_REVIEWS_UNSEATED = 40;

    private final NettyLoop loop;
    private final Links links;
    private final int port;
    /** Starts and stops actor systems, which takes seconds, one after another. */
    private final ExecutorService usher =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("rondel-gossip-usher", true));

    private volatile @Nullable ClusterSystem system;
    private boolean changing;
    private boolean closed;
    private int reviewsUnseated;

    /** @param port where Akka listens on the node's host, or 0 for any free port */
    public Gossip(NettyLoop loop, Links links, int port) {
        this.loop = loop;
        this.links = links;
        this.port = port;
    }

    public void start() {
        loop.every(REVIEW_MILLIS, this::review);
    }

    /** Akka's view, in order of name. It is empty while this node is in no Akka cluster. */
    public List<Member> members() {
        ClusterSystem current = system;
        return current == null ? List.of() : current.members(links::seatOf);
    }

    private void review() {
        if (changing || closed) return;
        ClusterSystem current = system;
        if (current == null) joinOrFound();
        else reviewSeat(current);
    }

    private void joinOrFound() {
        NodeId self = links.self();
        NodeId host = peerInOldestCluster();
        if (host != null) {
            Seat seat = requireNonNull(links.seatOf(host));
            change(() -> system = ClusterSystem.joining(self, port, links.tls(), host, seat));
            return;
        }
        List<NodeId> linked = links.kept().stream().filter(links::isReachable).toList();
        if (!linked.isEmpty() && self.compareTo(Collections.min(linked)) < 0) {
            long now = loop.wallMicros();
            change(() -> system = ClusterSystem.founding(self, port, links.tls(), now));
        }
    }

    private void reviewSeat(ClusterSystem current) {
        boolean seated = current.isMember();
        reviewsUnseated = seated ? 0 : reviewsUnseated + 1;
        NodeId host = peerInOldestCluster();
        boolean outranked = host != null && foundedMicros(host) < current.seat().foundedMicros();
        if (outranked || links.kept().isEmpty() || current.isExpelled() || reviewsUnseated > MAX_REVIEWS_UNSEATED) {
            links.announce(null);
            links.doubt(Set.of());
            change(this::leave);
            return;
        }
        links.announce(seated ? current.seat() : null);
        current.forgetDeparted(links.kept(), links::seatOf);
        links.doubt(members().stream()
                .filter(member -> !member.reachable())
                .map(Member::node)
                .collect(Collectors.toSet()));
    }

    private @Nullable NodeId peerInOldestCluster() {
        return links.kept().stream()
                .filter(peer -> links.seatOf(peer) != null)
                .min(Comparator.comparingLong(this::foundedMicros))
                .orElse(null);
    }

    private long foundedMicros(NodeId seatedPeer) {
        return requireNonNull(links.seatOf(seatedPeer)).foundedMicros();
    }

    private void change(Runnable slowStep) {
        changing = true;
        reviewsUnseated = 0;
        usher.execute(() -> {
            try {
                slowStep.run();
                loop.execute(() -> changing = false);
            } catch (RuntimeException failure) {
                LOG.error("Akka Cluster cannot run, so the links alone will detect failures", failure);
            }
        });
    }

    private void leave() {
        ClusterSystem current = system;
        system = null;
        if (current != null) current.close();
    }

    /** Waits for the actor system to stop. Call it off the loop, while the loop still runs. */
    @Override
    public void close() {
        loop.call(() -> closed = true).join();
        CompletableFuture.runAsync(this::leave, usher).join();
        usher.shutdown();
    }
}
