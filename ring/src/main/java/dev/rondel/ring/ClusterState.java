package dev.rondel.ring;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.config.InvalidPropsException;
import dev.rondel.crdt.codec.Bytes;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the members have agreed so far: the fold of the log. Immutable. */
public final class ClusterState {
    private final long clusterId;
    private final long lineage;
    private final long epoch;
    private final List<Member> members;
    private final Membership membership;
    private final Catalog catalog;

    ClusterState(long clusterId, long lineage, long epoch, Membership membership, Catalog catalog) {
        this.clusterId = clusterId;
        this.lineage = lineage;
        this.epoch = epoch;
        this.members = membership.members();
        this.membership = membership;
        this.catalog = catalog;
    }

    /** Drawn at random when the cluster was founded. */
    public long clusterId() {
        return clusterId;
    }

    /** How often the cluster has been recovered from a lost majority. */
    public long generation() {
        return lineage >>> Integer.SIZE;
    }

    /** The number of entries in the log. */
    public long epoch() {
        return epoch;
    }

    /** In name order, with those only staged to join. */
    public List<Member> members() {
        return members;
    }

    public @Nullable Member member(NodeId node) {
        return membership.find(node);
    }

    /** While a next ring is filled, it may still list members that were removed by force. */
    public Ring ring() {
        return membership.ring();
    }

    /** The ring that a commit is moving data to. */
    public @Nullable Ring nextRing() {
        return membership.nextRing();
    }

    /** The ring that the staged changes lead to, from when they are planned until they change or are committed. */
    public @Nullable Ring plannedRing() {
        return membership.plannedRing();
    }

    /** Rises when either ring or any n_val changes, and when a member goes down, returns, loses data or is filled. */
    public long ringVersion() {
        return membership.ringVersion();
    }

    /** The members whose transfers are waited for: to a next ring, to filling members, or before they go. */
    public List<NodeId> awaitedTransfers() {
        return membership.awaited();
    }

    public boolean hasStagedChanges() {
        return membership.hasStagedChanges();
    }

    public List<Exit> stagedExits() {
        return membership.exits();
    }

    /** The members whose rack is not the one that the ring was planned for. */
    public List<NodeId> stagedRackChanges() {
        return membership.rackChanges();
    }

    /** Whether an operator has said that changes are not to wait for the member. It ends when the member returns. */
    public boolean isDown(NodeId node) {
        return membership.isDown(node);
    }

    /** Whether the log has it that the member must be sent all it is a primary of. Reads ask {@link Cluster#isFilling}. */
    public boolean isFilling(NodeId node) {
        return membership.isFilling(node);
    }

    /** Whether some n_val has changed, and the replicas that it added are still being filled. */
    public boolean isResizing() {
        return !membership.resizedFrom().isEmpty();
    }

    /** How many primaries hold the keys of every bucket in the type, resizing or not. It looks at all its buckets. */
    public int leastFilledNVal(Bytes typeName) {
        return Stream.concat(Stream.of(catalog), membership.resizedFrom().stream())
                .flatMap(version -> Stream.ofNullable(version.active(typeName)))
                .mapToInt(BucketType::minNVal)
                .reduce(Integer.MAX_VALUE, Math::min);
    }

    /** How many of the bucket's primaries were primaries all through the resizing under way, and so hold its keys. */
    public int filledNVal(BucketId bucket) {
        int filled = Integer.MAX_VALUE;
        for (Catalog earlier : membership.resizedFrom()) {
            BucketType type = earlier.active(bucket.type());
            if (type != null)
                filled = Math.min(filled, type.propsOf(bucket.name()).nVal());
        }
        return filled;
    }

    /** Whether the member is out of the ring, and goes as soon as it has handed over what it still holds. */
    public boolean isDraining(NodeId node) {
        return membership.isDraining(node);
    }

    /** To how many nodes the member may send at once. */
    public int transferLimit(Member member) {
        return membership.transferLimit(member.node(), member.profile().transferLimit());
    }

    /** The n_val of the type {@code default}, which claim serves best. */
    public int usualNVal() {
        return requireNonNull(type(BucketId.DEFAULT_TYPE)).props().nVal();
    }

    /** Null if the bucket's type is unknown or not active. */
    public @Nullable BucketProps props(BucketId bucket) {
        BucketType type = catalog.active(bucket.type());
        return type == null ? null : type.propsOf(bucket.name());
    }

    public @Nullable BucketType type(Bytes name) {
        return catalog.types().get(name);
    }

    /** What layers have stored with {@link Cluster#setEntry}. */
    public SortedMap<String, Bytes> entries() {
        return catalog.entries();
    }

    /** The highest n_val of any bucket. It looks at them all. */
    public int maxNVal() {
        return types().stream().mapToInt(BucketType::maxNVal).reduce(1, Math::max);
    }

    /** In name order, with {@code default}. */
    public List<BucketType> types() {
        return catalog.types().values().stream()
                .sorted(Comparator.comparing(BucketType::name))
                .toList();
    }

    /** The generation, above a number that tells rival recoveries apart. The higher lineage prevails. */
    long lineage() {
        return lineage;
    }

    /** Whether one log leads to both states. */
    boolean sharesLogWith(ClusterState other) {
        return clusterId == other.clusterId && lineage == other.lineage;
    }

    ClusterState inLineage(long newLineage) {
        return new ClusterState(clusterId, newLineage, epoch, membership, catalog);
    }

    Membership membership() {
        return membership;
    }

    Catalog catalog() {
        return catalog;
    }

    boolean isVoter(NodeId node, long incarnation) {
        Member member = member(node);
        return member != null && member.isVoter() && member.incarnation() == incarnation;
    }

    ClusterState with(Membership changed) {
        return changed.equals(membership) ? this : new ClusterState(clusterId, lineage, epoch, changed, catalog);
    }

    ClusterState with(Catalog changed) {
        if (changed.equals(catalog)) return this;
        boolean movesData = changed.nValChanges() != catalog.nValChanges();
        return new ClusterState(
                clusterId, lineage, epoch, movesData ? membership.resize(catalog) : membership, changed);
    }

    /** The state that the change leads to, at the same epoch; this very state if it alters nothing. */
    ClusterState tryOut(Change change) {
        try {
            return change.applyTo(this);
        } catch (InvalidPropsException e) {
            throw new RefusedException(new Outcome(Outcome.Kind.REFUSED, e.getMessage(), e.riakMessage()));
        }
    }

    /** The state after the next entry. One that is refused takes its place in the log and alters nothing. */
    ClusterState after(Change change) {
        ClusterState result;
        try {
            result = tryOut(change);
        } catch (RefusedException e) {
            result = this;
        }
        return new ClusterState(clusterId, result.lineage, epoch + 1, result.membership, result.catalog);
    }
}
