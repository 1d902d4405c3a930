package dev.rondel.ring;

import dev.rondel.config.BucketId;
import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A node's view of its cluster: the agreed metadata, who is reachable, and a way to send them data. Used only on the
 * {@link Loop}. A change calls back exactly once, and never before the call that asked for it has returned.
 */
public final class Cluster {
    private static final long TICK_MILLIS = 50;

    /** A node with an empty journal may be a member that lost its disk, so it gives its peers time to call on it. */
    private static final long NEWBORN_MILLIS = 1000;

    /** Takes data messages. This node's state is at least as new as the sender's was. */
    public interface Inbox {
        void received(NodeId from, Bytes body);
    }

    public interface Listener {
        /** {@link #isReachable} changed. If it is now false, messages under way may have been lost. */
        default void reachabilityChanged(NodeId node) {}

        /** {@link #state}, {@link #isReady} or {@link #hasLeft} changed. */
        default void stateChanged() {}
    }

    /** One layer's say in when a next ring takes over. */
    public interface Handover {
        /**
         * Says that the layer has passed on what it holds, as of that ring version. It must be said again after a
         * restart and at each new version. Saying it twice, late or needlessly is harmless.
         */
        void finished(long ringVersion);
    }

    private final NodeId self;
    private final Loop loop;
    private final Transport transport;
    private final AgreedLog log;
    private final Peers peers;
    private final Proposals proposals;
    private final Declarations declarations;
    private final Admission admission;
    private final Handovers handovers;
    private final Witness witness;
    private final Recovery recovery;
    private final List<Listener> listeners = new ArrayList<>();
    private final List<Inbox> inboxes = new ArrayList<>();
    private final boolean isNewborn;
    private Profile configured = Profile.UNKNOWN;
    private long readyAtMillis;
    private boolean isStarted;
    private boolean hasLookedAround;
    private boolean isReady;
    private boolean hasLeft;

    /**
     * Recovers the metadata from the journal, or founds a cluster of one if it is empty.
     *
     * @throws IllegalStateException if the journal was written under another ring size, or by another member
     */
    public Cluster(NodeId self, int ringSize, Loop loop, Transport transport, Journal journal) {
        this.self = self;
        this.loop = loop;
        this.transport = transport;
        log = new AgreedLog(self, ringSize, loop.random(), journal, this::logChanged);
        isNewborn = journal.recovered().isEmpty();
        witness = new Witness(loop, log);
        peers = new Peers(self, loop, transport, log, witness, new Dispatcher());
        proposals = new Proposals(self, loop, log, peers);
        declarations = new Declarations(self, log, proposals);
        admission = new Admission(self, loop, log, peers, proposals, declarations, this::profile);
        recovery = new Recovery(self, loop, log, peers, proposals);
        handovers = new Handovers(self, log, proposals);
    }

    public void subscribe(Listener listener) {
        listeners.add(listener);
    }

    public void receiveIn(Inbox inbox) {
        inboxes.add(inbox);
    }

    /**
     * Says, before {@link #start}, what the configuration file holds. Types that do not exist are created and activated,
     * and edits to the file are applied, as soon as a majority can be reached. One that the rules refuse is logged.
     */
    public void declare(PropOverrides defaultType, Map<Bytes, PropOverrides> types) {
        declarations.declare(defaultType, types);
    }

    /** Says, before {@link #start}, how this node is configured, and where its data can be told from an older copy. */
    public void describe(String rack, int transferLimit, Logbook logbook) {
        configured = new Profile(rack, 0, transferLimit);
        witness.keepIn(logbook);
    }

    /**
     * Says, before {@link #start}, what cluster this node was last known to be in. If its journal is not that cluster's,
     * it does not serve until it has returned there, or all the other members have said that they do not list it.
     *
     * @return whether it must wait for that
     */
    public boolean recall(Roster roster) {
        return admission.recall(roster);
    }

    /** Lets a layer say why this node must not join another cluster, or null if it may. */
    public void objectToJoining(Supplier<@Nullable String> objection) {
        admission.objectToJoining(objection);
    }

    /** Starts the transport and begins to talk to the members. */
    public void start() {
        isStarted = true;
        readyAtMillis = loop.nowMillis() + (isNewborn ? NEWBORN_MILLIS : 0);
        transport.start(peers);
        peers.keepLinks(Set.of());
        loop.every(TICK_MILLIS, () -> {
            peers.tick();
            advance();
        });
    }

    public NodeId self() {
        return self;
    }

    public ClusterState state() {
        return log.state();
    }

    /**
     * Whether to serve clients: the node has tried its peers and caught up with those that answer, it is a member, and
     * no other cluster may list it. It needs no majority.
     */
    public boolean isReady() {
        return isReady;
    }

    /** Whether this node is no longer a member, and the others know, so that it may stop. */
    public boolean hasLeft() {
        return hasLeft;
    }

    /** True of this node, and false of a node in another cluster. */
    public boolean isReachable(NodeId node) {
        return peers.isReachable(node);
    }

    /**
     * Whether the member may lack writes that it acknowledged or should hold, so that its word alone proves nothing.
     * It is true from the first message of a node that lost data, before the log knows.
     */
    public boolean isFilling(NodeId node) {
        return state().isFilling(node) || showsLoss(node);
    }

    /** Whether the member has lost data that the log has yet to learn of. */
    public boolean showsLoss(NodeId node) {
        Member member = state().member(node);
        return member != null && peers.showsLoss(member);
    }

    /** Whether a peer has entries of the log that this node lacks. Its messages wait until this node has them. */
    public boolean isBehind() {
        return peers.isBehind();
    }

    /** Whether every reachable member has this node's log, and the log knows of all that they have lost. */
    public boolean isInStep() {
        return !peers.isBehind()
                && state().members().stream()
                        .allMatch(member ->
                                !peers.showsLoss(member) && peers.hasReachedIfThere(member.node(), state().epoch()));
    }

    /** To how many nodes this one may send hints and transfers at once. */
    public int transferLimit() {
        return state().membership().transferLimit(self, configured.transferLimit());
    }

    /** Says what this node has yet to send. Its peers hear of it within a second. */
    public void announce(Backlog backlog) {
        peers.announce(backlog);
    }

    /** Null if the node is unreachable. */
    public @Nullable Backlog backlogOf(NodeId node) {
        return peers.backlogOf(node);
    }

    /** False while the link's queue is past its bound. Senders of bulk must then wait or shed load. */
    public boolean hasRoom(NodeId node) {
        return node.equals(self) || transport.hasRoom(node);
    }

    /** Queues a data message, without copying it. False means that it will certainly never arrive. */
    public boolean send(NodeId to, Bytes body) {
        if (!to.equals(self)) return peers.sendData(to, body);
        loop.execute(() -> deliver(self, body));
        return true;
    }

    public void createType(Bytes name, PropOverrides overrides, Consumer<Outcome> reply) {
        propose(new Change.CreateType(name, overrides), reply);
    }

    public void activateType(Bytes name, Consumer<Outcome> reply) {
        propose(new Change.ActivateType(name), reply);
    }

    public void updateType(Bytes name, PropOverrides change, Consumer<Outcome> reply) {
        propose(new Change.UpdateType(name, change), reply);
    }

    public void setBucket(BucketId bucket, PropOverrides change, Consumer<Outcome> reply) {
        propose(new Change.SetBucket(bucket, change), reply);
    }

    public void resetBucket(BucketId bucket, Consumer<Outcome> reply) {
        propose(new Change.ResetBucket(bucket), reply);
    }

    /**
     * Stores bytes in the log under a name, or removes them if the author gives null. The author is shown the very state
     * that its entry would follow, and is asked again if another entry takes that place.
     */
    public void setEntry(String name, Function<ClusterState, @Nullable Bytes> author, Consumer<Outcome> reply) {
        proposals.submit(state -> new Change.SetEntry(name, author.apply(state)), reply);
    }

    /** Stages this node, which must be alone, to join the other's cluster. */
    public void join(NodeId other, Consumer<Outcome> reply) {
        admission.join(other, reply);
    }

    /** Stages a member to leave. */
    public void leave(NodeId member, Consumer<Outcome> reply) {
        leave(new Exit(member, null, false), reply);
    }

    /** Stages a member to leave, be replaced or be removed by force. */
    public void leave(Exit exit, Consumer<Outcome> reply) {
        propose(new Change.Leave(exit), reply);
    }

    /** Lets commits and transfers go on without an unreachable member, until it returns. */
    public void markDown(NodeId member, Consumer<Outcome> reply) {
        proposals.submit(
                state -> {
                    if (isReachable(member)) throw new RefusedException(member + " is up");
                    return new Change.Down(member);
                },
                reply);
    }

    /** Overrides the members' configured transfer limit or, given null, restores it. */
    public void limitTransfers(List<NodeId> members, @Nullable Integer limit, Consumer<Outcome> reply) {
        propose(new Change.LimitTransfers(members, limit), reply);
    }

    /** Goes on without a majority that is lost for good. The caller must name exactly the members that cannot vote. */
    public void recoverFromLostMajority(Set<NodeId> lost, Consumer<Outcome> reply) {
        recovery.start(lost, reply);
    }

    /** Works out {@link ClusterState#plannedRing} for the caller to show. */
    public void plan(Consumer<Outcome> reply) {
        proposals.submit(state -> new Change.Plan(state.membership().claim(state.usualNVal())), reply);
    }

    /** Makes the planned ring the next ring. Every member must be reachable, marked down or forced out. */
    public void commit(Consumer<Outcome> reply) {
        propose(new Change.Commit(), reply);
    }

    /** Drops the staged changes. Nodes staged to join go back to being clusters of one. */
    public void clear(Consumer<Outcome> reply) {
        propose(new Change.Clear(), reply);
    }

    /** Names, before {@link #start}, a layer that must hand over its state before this node's transfers are done. */
    public Handover registerHandover(String layer) {
        return handovers.register(layer);
    }

    /** The layers of this node that the cluster is waiting for. */
    public List<String> unfinishedHandovers() {
        return handovers.unfinished();
    }

    private void propose(Change change, Consumer<Outcome> reply) {
        proposals.submit(state -> change, reply);
    }

    private Profile profile() {
        return new Profile(configured.rack(), witness.own().data().id(), configured.transferLimit());
    }

    private void logChanged() {
        handovers.stateChanged();
        proposals.stateChanged();
        peers.stateChanged(() -> listeners.forEach(Listener::stateChanged));
        advance();
    }

    private void advance() {
        if (!isStarted) return;
        admission.advance();
        declarations.advance();
        handovers.advance();
        recovery.advance();
        proposals.advance();
        hasLookedAround = hasLookedAround
                || (!log.isSwitching()
                        && loop.nowMillis() >= readyAtMillis
                        && peers.hasHeardAll()
                        && !peers.isBehind()
                        && !declarations.isWorthWaitingFor());
        boolean isMember = state().member(self) != null;
        boolean ready = hasLookedAround && isMember && !admission.belongsElsewhere();
        boolean left = !isMember && (hasLeft || isDepartureKnown());
        if (ready == isReady && left == hasLeft) return;
        isReady = ready;
        hasLeft = left;
        listeners.forEach(Listener::stateChanged);
    }

    /** Until a member that stays has the entry, deciding it again could need this node's vote. */
    private boolean isDepartureKnown() {
        return !log.isSwitching()
                && state().members().stream().anyMatch(member -> peers.hasReached(member.node(), state().epoch()));
    }

    private void deliver(NodeId from, Bytes body) {
        for (int i = 0; i < inboxes.size(); i++) inboxes.get(i).received(from, body);
    }

    private final class Dispatcher implements Peers.Handler {
        @Override
        public void data(NodeId from, Bytes body) {
            deliver(from, body);
        }

        @Override
        public void control(NodeId from, boolean isSameCluster, long epoch, Control message) {
            if (isSameCluster && message instanceof Control.Chosen chosen) {
                log.learn(chosen.afterEpoch(), chosen.entries());
            } else if (isSameCluster && message instanceof Control.Ask ask) {
                vote(from, epoch, ask);
            } else if (isSameCluster && message instanceof Control.Vote vote) {
                proposals.voted(from, vote);
            } else {
                if (message instanceof Control.History history) recovery.consider(from, history.entries());
                admission.received(from, isSameCluster, message);
                advance();
            }
        }

        private void vote(NodeId proposer, long epoch, Control.Ask ask) {
            // A peer that has not been heard yet may know that this journal is an old copy.
            if (!peers.hasHeardAll()) return;
            log.vote(epoch, ask.request(), vote -> {
                // So that the proposer would notice the loss of this very vote.
                peers.greet(proposer);
                peers.send(proposer, new Control.Vote(epoch, vote));
            });
        }

        @Override
        public void reachabilityChanged(NodeId node) {
            listeners.forEach(listener -> listener.reachabilityChanged(node));
        }
    }
}
