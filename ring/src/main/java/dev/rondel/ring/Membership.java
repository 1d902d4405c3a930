package dev.rondel.ring;

import dev.rondel.ring.Member.Status;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The members and the rings. Each change returns a new value or throws {@link RefusedException}.
 *
 * @param members in name order
 * @param plannedRing what the staged changes lead to, once it has been shown
 * @param awaited owners that have yet to finish their transfers at this ring version
 * @param departed incarnations that handed over their data and left
 */
record Membership(
        List<Member> members,
        Ring ring,
        @Nullable Ring nextRing,
        @Nullable Ring plannedRing,
        long ringVersion,
        List<NodeId> awaited,
        List<Long> departed) {

    static Membership foundedBy(NodeId node, long incarnation, int ringSize) {
        List<Member> founder = List.of(new Member(node, incarnation, Status.VALID));
        return new Membership(founder, Ring.of(ringSize, node), null, null, 1, List.of(), List.of());
    }

    @Nullable
    Member find(NodeId node) {
        for (Member member : members) {
            if (member.node().equals(node)) return member;
        }
        return null;
    }

    /** Transfers begin again at a new version, since what had to be sent has changed. */
    Membership atVersionAbove(long other) {
        List<NodeId> senders = nextRing == null ? List.of() : ring.members();
        long version = Math.max(ringVersion, other) + 1;
        return new Membership(members, ring, nextRing, plannedRing, version, senders, departed);
    }

    Membership atNextVersion() {
        return atVersionAbove(ringVersion);
    }

    Membership join(NodeId node, long incarnation, long itsRingVersion) {
        if (find(node) != null) return this;
        Membership joined =
                staging(Stream.concat(members.stream(), Stream.of(new Member(node, incarnation, Status.JOINING))));
        // The newcomer must see its ring version rise when it takes on this ring.
        return itsRingVersion < ringVersion ? joined : joined.atVersionAbove(itsRingVersion);
    }

    Membership leave(NodeId node) {
        Member member = find(node);
        if (member == null) throw new RefusedException(node + " is not a member of the cluster");
        if (!member.isVoter()) throw new RefusedException(node + " is only staged to join; use `cluster clear`");
        if (member.status() != Status.VALID) return this;
        if (staying().size() == 1) throw new RefusedException(node + " cannot leave: no member would be left");
        return staging(members.stream().map(each -> each.equals(member) ? each.with(Status.LEAVING) : each));
    }

    Membership clear() {
        if (members.stream().noneMatch(Member::isStaged)) return this;
        return staging(
                members.stream().filter(Member::isVoter).map(each -> each.isStaged() ? each.with(Status.VALID) : each));
    }

    /** The members there will be if the staged changes are committed. */
    List<NodeId> staying() {
        return members.stream()
                .filter(each -> each.status() == Status.JOINING || each.status() == Status.VALID)
                .map(Member::node)
                .toList();
    }

    Membership plan(Ring planned) {
        requireStagedChanges();
        if (!planned.members().equals(staying())) throw new RefusedException("The staged changes have changed");
        if (planned.equals(plannedRing)) return this;
        return new Membership(members, ring, null, planned, ringVersion, awaited, departed);
    }

    Membership commit() {
        requireStagedChanges();
        if (plannedRing == null) {
            throw new RefusedException(
                    "The staged changes must be verified with `cluster plan` before they are committed");
        }
        List<Member> committed = members.stream()
                .map(each -> each.with(each.status() == Status.LEAVING ? Status.EXITING : Status.VALID))
                .toList();
        return new Membership(committed, ring, plannedRing, null, ringVersion, awaited, departed).atNextVersion();
    }

    Membership transferred(NodeId node, long version) {
        if (nextRing == null || version != ringVersion || !awaited.contains(node)) return this;
        List<NodeId> rest = awaited.stream().filter(each -> !each.equals(node)).toList();
        if (!rest.isEmpty()) return new Membership(members, ring, nextRing, null, ringVersion, rest, departed);
        List<Member> remaining = new ArrayList<>();
        List<Long> gone = new ArrayList<>(departed);
        for (Member member : members) {
            if (member.status() == Status.EXITING) gone.add(member.incarnation());
            else remaining.add(member);
        }
        return new Membership(List.copyOf(remaining), nextRing, null, null, ringVersion + 1, rest, List.copyOf(gone));
    }

    Membership readmit(NodeId node, long lost, long incarnation) {
        Member old = find(node);
        if (old == null || old.incarnation() != lost) return this;
        List<Member> renewed = members.stream()
                .map(each -> each.equals(old) ? new Member(node, incarnation, old.status()) : each)
                .toList();
        return new Membership(renewed, ring, nextRing, plannedRing, ringVersion, awaited, departed).atNextVersion();
    }

    /** For a cluster of one only. */
    Membership rename(NodeId node) {
        return foundedBy(node, members.get(0).incarnation(), ring.size()).atVersionAbove(ringVersion);
    }

    private Membership staging(Stream<Member> staged) {
        List<Member> sorted = staged.sorted(Comparator.comparing(Member::node)).toList();
        return new Membership(sorted, ring, nextRing, null, ringVersion, awaited, departed);
    }

    private void requireStagedChanges() {
        if (members.stream().noneMatch(Member::isStaged)) throw new RefusedException("There are no staged changes");
        if (nextRing != null) {
            throw new RefusedException("The last commit is still moving data from " + awaited + "; see `transfers`");
        }
    }
}
