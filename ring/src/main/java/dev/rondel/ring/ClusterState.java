package dev.rondel.ring;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.config.InvalidPropsException;
import dev.rondel.crdt.codec.Bytes;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** What the members have agreed so far: the fold of the log. Immutable. */
public final class ClusterState {
    private final long clusterId;
    private final long epoch;
    private final Membership membership;
    private final Catalog catalog;

    ClusterState(long clusterId, long epoch, Membership membership, Catalog catalog) {
        this.clusterId = clusterId;
        this.epoch = epoch;
        this.membership = membership;
        this.catalog = catalog;
    }

    /** Drawn at random when the cluster was founded. */
    public long clusterId() {
        return clusterId;
    }

    /** The number of entries in the log. */
    public long epoch() {
        return epoch;
    }

    /** In name order, with those only staged to join. */
    public List<Member> members() {
        return membership.members();
    }

    public @Nullable Member member(NodeId node) {
        return membership.find(node);
    }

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

    /** Rises when either ring or any n_val changes, and when a member returns without its data. */
    public long ringVersion() {
        return membership.ringVersion();
    }

    /** The members of {@link #ring} whose transfers {@link #nextRing} still waits for. */
    public List<NodeId> awaitedTransfers() {
        return membership.awaited();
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
        return changed.equals(membership) ? this : new ClusterState(clusterId, epoch, changed, catalog);
    }

    ClusterState with(Catalog changed) {
        if (changed.equals(catalog)) return this;
        boolean movesData = changed.nValChanges() != catalog.nValChanges();
        return new ClusterState(clusterId, epoch, movesData ? membership.atNextVersion() : membership, changed);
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
        return new ClusterState(clusterId, epoch + 1, result.membership, result.catalog);
    }
}
