package dev.rondel.ring;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.BucketId;
import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings the bucket types of this node's configuration file into the log of whichever cluster the node is in. */
final class Declarations {
    private static final Logger LOG = LoggerFactory.getLogger(Declarations.class);

    private final NodeId self;
    private final AgreedLog log;
    private final Proposals proposals;
    private final Map<Bytes, PropOverrides> wanted = new TreeMap<>();
    private final Set<Bytes> warnedOf = new HashSet<>();
    private @Nullable Long doneInCluster;
    private boolean isProposing;
    private boolean hasTried;

    Declarations(NodeId self, AgreedLog log, Proposals proposals) {
        this.self = self;
        this.log = log;
        this.proposals = proposals;
    }

    void declare(PropOverrides defaultType, Map<Bytes, PropOverrides> types) {
        wanted.put(BucketId.DEFAULT_TYPE, defaultType);
        wanted.putAll(types);
        doneInCluster = null;
    }

    /** Whether a starting node has reason to wait for its types. */
    boolean isWorthWaitingFor() {
        return !wanted.isEmpty() && !hasTried && proposals.canReachQuorum();
    }

    void advance() {
        long clusterId = log.state().clusterId();
        if (wanted.isEmpty() || isProposing || Objects.equals(doneInCluster, clusterId)) return;
        if (log.state().member(self) == null || !proposals.canReachQuorum()) return;
        isProposing = true;
        proposals.submit(this::acceptableIn, outcome -> {
            isProposing = false;
            hasTried = true;
            if (outcome.isDone()) doneInCluster = clusterId;
        });
    }

    /**
     * What this node would lose by taking on the other state, or null if nothing. What its file alone has set is not
     * lost, as it is declared again, but a newcomer's file must agree with the cluster's.
     */
    @Nullable
    String lossOnMovingTo(ClusterState other, boolean isNewcomer) {
        for (BucketType mine : log.state().types()) {
            if (!mine.isActive()) continue;
            BucketType theirs = other.catalog().active(mine.name());
            boolean isFromFile = mine.overrides().equals(wanted.get(mine.name()));
            if (theirs == null && !isFromFile) return "its bucket type '%s' is not active there".formatted(mine.name());
            if (theirs != null && (isNewcomer || !isFromFile) && conflicts(mine, theirs, other)) {
                return "its bucket type '%s' sets %s, but there it sets %s"
                        .formatted(mine.name(), mine.overrides(), theirs.overrides());
            }
            Optional<Bytes> lost = mine.buckets()
                    .filter(bucket ->
                            theirs == null || !mine.overridesOf(bucket).equals(theirs.overridesOf(bucket)))
                    .findFirst();
            if (lost.isPresent()) {
                return "the properties of its bucket '%s' are not set there"
                        .formatted(new BucketId(mine.name(), lost.get()));
            }
        }
        return null;
    }

    private static boolean conflicts(BucketType mine, BucketType theirs, ClusterState other) {
        if (mine.name().equals(BucketId.DEFAULT_TYPE) && mine.overrides().isEmpty()) return false;
        Catalog.Declared declared = other.catalog().declared().get(mine.name());
        return !mine.props().toMap().equals(theirs.props().toMap())
                && !(declared != null && declared.latest().equals(mine.overrides()));
    }

    /** Leaves out a type that the rules refuse, so that it does not hold up the others. */
    private Change acceptableIn(ClusterState state) {
        List<Map.Entry<Bytes, PropOverrides>> acceptable = new ArrayList<>();
        wanted.forEach((name, overrides) -> {
            Map.Entry<Bytes, PropOverrides> type = Map.entry(name, overrides);
            try {
                ClusterState result = state.tryOut(new Change.Declare(self, List.of(type)));
                checkProposal(name, overrides, state, result);
                if (!result.equals(state)) acceptable.add(type);
                PropOverrides latest =
                        requireNonNull(result.catalog().declared().get(name)).latest();
                if (!latest.equals(overrides)) warn(name, "another member's file has declared " + latest);
            } catch (RefusedException e) {
                warn(name, e.outcome().message());
            }
        });
        return new Change.Declare(self, acceptable);
    }

    /** The rules that hold for a new entry, but not for the replay of an old one. */
    private void checkProposal(Bytes name, PropOverrides overrides, ClusterState state, ClusterState result) {
        BucketType before = state.type(name);
        if (before == null) CatalogLimits.check(new Change.CreateType(name, overrides), result.catalog(), log.since(0));
        else if (before.isActive()
                && before.props().isImmutable()
                && !requireNonNull(result.type(name)).props().isImmutable())
            throw new RefusedException("a type that is immutable must stay so");
    }

    private void warn(Bytes type, String cause) {
        if (warnedOf.add(type)) LOG.warn("Bucket type '{}' is not as this node's configuration says: {}", type, cause);
    }
}
