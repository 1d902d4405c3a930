package dev.rondel.ring;

import dev.rondel.ring.Member.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The members and the rings. Each change returns a new value, returns this one if it alters nothing, or throws {@link
 * RefusedException}. Fields are written only on a copy that nobody else has seen.
 *
 * <p>Data moves in rounds, one for each ring version. The owners in {@code ring} copy what they hold to the new owners
 * in {@code nextRing} and to the members that are {@code filling}. When the last has reported, the next ring takes over
 * and the filled members are trusted again. Whatever alters what must be sent starts a new round.
 */
final class Membership {
    private final SortedMap<NodeId, Member> byName = new TreeMap<>();
    private final SortedMap<NodeId, Exit> exits = new TreeMap<>();
    // Each member's rack at the last commit.
    private final Map<NodeId, String> claimedRacks = new TreeMap<>();
    private final Map<NodeId, Integer> transferLimits = new TreeMap<>();
    private final Set<NodeId> down = new TreeSet<>();
    private final Set<NodeId> filling = new TreeSet<>();
    private final Set<NodeId> awaited = new TreeSet<>();
    // Incarnations whose join was cleared, and those that a readmission replaced.
    private final Set<Long> dismissed = new TreeSet<>();
    private final Set<Long> retired = new TreeSet<>();
    // The catalogs that a change of some n_val has replaced since the last round ended.
    private final List<Catalog> resizedFrom = new ArrayList<>();
    private Ring ring;
    private @Nullable Ring nextRing;
    private @Nullable Ring plannedRing;
    private long ringVersion = 1;

    Membership(Member founder, int ringSize) {
        put(founder);
        ring = Ring.of(ringSize, founder.node());
    }

    private Membership(Membership old) {
        byName.putAll(old.byName);
        exits.putAll(old.exits);
        claimedRacks.putAll(old.claimedRacks);
        transferLimits.putAll(old.transferLimits);
        down.addAll(old.down);
        filling.addAll(old.filling);
        awaited.addAll(old.awaited);
        dismissed.addAll(old.dismissed);
        retired.addAll(old.retired);
        resizedFrom.addAll(old.resizedFrom);
        ring = old.ring;
        nextRing = old.nextRing;
        plannedRing = old.plannedRing;
        ringVersion = old.ringVersion;
    }

    List<Member> members() {
        return List.copyOf(byName.values());
    }

    @Nullable
    Member find(NodeId node) {
        return byName.get(node);
    }

    Ring ring() {
        return ring;
    }

    @Nullable
    Ring nextRing() {
        return nextRing;
    }

    @Nullable
    Ring plannedRing() {
        return plannedRing;
    }

    long ringVersion() {
        return ringVersion;
    }

    List<NodeId> awaited() {
        return List.copyOf(awaited);
    }

    List<Exit> exits() {
        return List.copyOf(exits.values());
    }

    boolean isDown(NodeId node) {
        return down.contains(node);
    }

    boolean isFilling(NodeId node) {
        return filling.contains(node);
    }

    boolean isDismissed(long incarnation) {
        return dismissed.contains(incarnation);
    }

    boolean isRetired(long incarnation) {
        return retired.contains(incarnation);
    }

    int transferLimit(NodeId node, int configured) {
        return transferLimits.getOrDefault(node, configured);
    }

    boolean isDraining(NodeId node) {
        Member member = find(node);
        return member != null
                && member.status() == Status.EXITING
                && !ring.members().contains(node);
    }

    List<NodeId> rackChanges() {
        if (latestRing().members().size() == 1) return List.of();
        return nodes(
                each -> each.status() == Status.VALID && !each.profile().rack().equals(claimedRacks.get(each.node())));
    }

    boolean hasStagedChanges() {
        return !exits.isEmpty()
                || !nodes(each -> !each.isVoter()).isEmpty()
                || !rackChanges().isEmpty();
    }

    /** The members that a commit does not go ahead without. */
    List<NodeId> neededForCommit() {
        return nodes(each -> !isDown(each.node()) && !isForcedOut(each.node()));
    }

    /** Works out the ring that the staged changes lead to. */
    Ring claim(int nVal) {
        requireStagedChanges();
        Map<NodeId, NodeId> predecessors = new TreeMap<>();
        for (Exit exit : exits.values()) if (exit.successor() != null) predecessors.put(exit.successor(), exit.node());
        return claimFor(nodes(Member::isStaying), predecessors, nVal);
    }

    Ring claimFor(List<NodeId> owners, Map<NodeId, NodeId> predecessors, int nVal) {
        Map<NodeId, String> racks = new TreeMap<>();
        for (NodeId node : owners) racks.put(node, existing(node).profile().rack());
        return new Claim(latestRing(), racks, predecessors).ring(nVal);
    }

    Membership atVersionAbove(long other) {
        return changed(next -> {
            next.ringVersion = Math.max(ringVersion, other);
            next.startRound();
        });
    }

    List<Catalog> resizedFrom() {
        return resizedFrom;
    }

    Membership resize(Catalog before) {
        return changed(next -> {
            next.resizedFrom.add(before);
            next.startRound();
        });
    }

    Membership join(Member newcomer, long itsRingVersion) {
        if (find(newcomer.node()) != null) return this;
        if (ring.members().contains(newcomer.node())) {
            throw new RefusedException("the partitions of the removed " + newcomer.node() + " are still being moved");
        }
        Membership joined = staged(next -> {
            next.put(newcomer);
            next.dismissed.remove(newcomer.incarnation());
        });
        // The newcomer must see its ring version rise when it takes on this ring.
        return itsRingVersion < ringVersion ? joined : joined.atVersionAbove(itsRingVersion);
    }

    Membership leave(Exit exit) {
        Member member = existing(exit.node());
        if (!member.isVoter()) throw new RefusedException(exit.node() + " is only staged to join; use `cluster clear`");
        if (exit.equals(exits.get(exit.node()))) return this;
        NodeId successor = exit.successor();
        if (successor != null) requireFreeNewcomer(successor, member);
        else if (member.status() == Status.EXITING && !exit.isForced()) return this;
        if (nodes(Member::isStaying).equals(List.of(exit.node()))) {
            throw new RefusedException(exit.node() + " cannot leave: no member would be left");
        }
        return staged(next -> {
            next.exits.put(exit.node(), exit);
            if (member.status() == Status.VALID) next.put(member.with(Status.LEAVING));
        });
    }

    Membership clear() {
        if (exits.isEmpty() && byName.values().stream().allMatch(Member::isVoter)) return this;
        return staged(next -> {
            next.exits.clear();
            for (Member member : members()) {
                if (member.status() == Status.LEAVING) next.put(member.with(Status.VALID));
                if (member.isVoter()) continue;
                next.remove(member.node());
                next.dismissed.add(member.incarnation());
            }
        });
    }

    Membership plan(Ring planned) {
        requireStagedChanges();
        if (!planned.members().equals(nodes(Member::isStaying)))
            throw new RefusedException("The staged changes have changed");
        return planned.equals(plannedRing) ? this : changed(next -> next.plannedRing = planned);
    }

    /** It may replace a next ring that is still being filled, since only {@code ring} is relied on. */
    Membership commit() {
        requireStagedChanges();
        if (plannedRing == null) {
            throw new RefusedException(
                    "The staged changes must be verified with `cluster plan` before they are committed");
        }
        List<NodeId> absent = nodes(each -> isDown(each.node()) && !isForcedOut(each.node()));
        if (nodes(each -> each.isStaying() && !isDown(each.node())).size() <= absent.size()) {
            throw new RefusedException(
                    "With %s down, the members that stay would have no majority; force-remove those that will not return"
                            .formatted(absent));
        }
        Ring planned = plannedRing;
        return staged(next -> {
            for (Member member : members()) {
                if (isForcedOut(member.node())) next.remove(member.node());
                else next.put(member.with(member.isStaying() ? Status.VALID : Status.EXITING));
            }
            next.moveTo(planned);
        });
    }

    Membership transferred(NodeId node, long version) {
        if (version != ringVersion || !awaited.contains(node)) return this;
        return changed(next -> {
            next.awaited.remove(node);
            if (isDraining(node)) {
                next.remove(node);
                // What it owed them goes with it.
                next.filling.addAll(down);
            }
            if (next.awaited.isEmpty()) next.endRound();
        });
    }

    Membership readmit(NodeId node, long lost, long incarnation) {
        Member old = find(node);
        if (old == null || old.incarnation() != lost || isRetired(incarnation)) return this;
        return changed(next -> {
            next.put(new Member(node, incarnation, old.status(), old.profile()));
            next.retired.add(lost);
            next.down.remove(node);
            next.filling.add(node);
            next.startRound();
        });
    }

    /** A member that describes itself is evidently not down. */
    Membership describe(NodeId node, long incarnation, Profile profile) {
        Member old = find(node);
        if (old == null || old.incarnation() != incarnation) return this;
        if (old.profile().equals(profile) && !isDown(node)) return this;
        return changed(next -> {
            next.put(new Member(node, incarnation, old.status(), profile));
            if (!old.profile().rack().equals(profile.rack())) next.plannedRing = null;
            boolean lostData = old.profile().namesOtherDataThan(profile.dataId());
            if (lostData) next.filling.add(node);
            if (next.down.remove(node) || lostData) next.startRound();
        });
    }

    Membership markDown(NodeId node) {
        if (isDown(existing(node).node())) return this;
        return changed(next -> {
            next.down.add(node);
            next.startRound();
        });
    }

    /** With no limit, the nodes go back to the configured one. */
    Membership limitTransfers(List<NodeId> nodes, @Nullable Integer limit) {
        Membership limited = changed(next -> {
            for (NodeId node : nodes) next.transferLimits.compute(existing(node).node(), (_, _) -> limit);
        });
        return limited.transferLimits.equals(transferLimits) ? this : limited;
    }

    /** Keeps only these voters, under these incarnations, whatever was staged or under way. */
    Membership recover(Map<NodeId, Long> survivors, Ring theirRing) {
        Membership kept = clear();
        for (Member member : kept.members()) {
            Long incarnation = survivors.get(member.node());
            if (incarnation != null && incarnation != member.incarnation())
                kept = kept.readmit(member.node(), member.incarnation(), incarnation);
        }
        return kept.staged(next -> {
            for (Member member : next.members()) {
                if (survivors.containsKey(member.node())) next.put(member.with(Status.VALID));
                else next.remove(member.node());
            }
            next.moveTo(theirRing);
        });
    }

    /** For a cluster of one only. */
    Membership rename(NodeId node) {
        Member old = members().getFirst();
        return new Membership(new Member(node, old.incarnation(), Status.VALID, old.profile()), ring.size())
                .atVersionAbove(ringVersion);
    }

    private Membership changed(Consumer<Membership> change) {
        Membership next = new Membership(this);
        change.accept(next);
        return next;
    }

    private Membership staged(Consumer<Membership> change) {
        return changed(change.andThen(next -> next.plannedRing = null));
    }

    private void moveTo(Ring target) {
        exits.clear();
        byName.forEach((node, member) -> claimedRacks.put(node, member.profile().rack()));
        nextRing = target;
        startRound();
    }

    private void startRound() {
        ringVersion++;
        awaited.clear();
        boolean movesData = nextRing != null || !resizedFrom.isEmpty() || !down.containsAll(filling);
        awaited.addAll(nodes(
                each -> isDraining(each.node()) || (movesData && ring.members().contains(each.node()))));
        awaited.removeAll(down);
        if (awaited.isEmpty()) endRound();
    }

    /**
     * Refuses a change that ended a move only because all who hold the data are marked down. It is a check of proposals, as
     * a log must replay as it always has.
     */
    void checkHandoverSince(Membership before) {
        if (nextRing != null || ring.equals(before.ring)) return;
        List<NodeId> holders = nodes(member -> before.ring.members().contains(member.node()));
        if (holders.isEmpty() || !down.containsAll(holders)) return;
        throw new RefusedException(
                "Only %s can hand over the data that is moving. Start it, or force-remove it and lose its data"
                        .formatted(holders));
    }

    private void endRound() {
        boolean hasNewOwners = nextRing != null || !resizedFrom.isEmpty();
        boolean isChanged = filling.retainAll(down) || hasNewOwners;
        if (hasNewOwners) filling.addAll(down);
        ring = latestRing();
        nextRing = null;
        resizedFrom.clear();
        if (isChanged) startRound();
    }

    private void put(Member member) {
        byName.put(member.node(), member);
    }

    private void remove(NodeId node) {
        for (Set<NodeId> nodes : List.of(
                byName.keySet(), exits.keySet(), claimedRacks.keySet(), transferLimits.keySet(), down, filling)) {
            nodes.remove(node);
        }
    }

    private Ring latestRing() {
        return nextRing == null ? ring : nextRing;
    }

    private boolean isForcedOut(NodeId node) {
        Exit exit = exits.get(node);
        return exit != null && exit.isForced();
    }

    private List<NodeId> nodes(Predicate<Member> test) {
        return byName.values().stream().filter(test).map(Member::node).toList();
    }

    private Member existing(NodeId node) {
        Member member = find(node);
        if (member == null) throw new RefusedException(node + " is not a member of the cluster");
        return member;
    }

    private void requireFreeNewcomer(NodeId successor, Member leaver) {
        Member newcomer = find(successor);
        if (newcomer == null || newcomer.isVoter())
            throw new RefusedException(successor + " is not staged to join; run `cluster join` on it first");
        if (leaver.status() == Status.EXITING) throw new RefusedException(leaver.node() + " is already on its way out");
        for (Exit other : exits.values()) {
            if (successor.equals(other.successor()) && !other.node().equals(leaver.node()))
                throw new RefusedException(successor + " is already staged to replace " + other.node());
        }
    }

    private void requireStagedChanges() {
        if (!hasStagedChanges()) throw new RefusedException("There are no staged changes");
    }
}
