package dev.rondel.ring;

/**
 * A node as the log knows it.
 *
 * @param incarnation names the node's journal, so a node that lost its disk has a new one
 */
public record Member(NodeId node, long incarnation, Status status) {
    public enum Status {
        /** Staged to join. It serves clients, but owns nothing and has no vote. */
        JOINING,
        VALID,
        /** Staged to leave. */
        LEAVING,
        /** Its leave is committed, and it is handing over its data. */
        EXITING
    }

    public boolean isVoter() {
        return status != Status.JOINING;
    }

    /** Whether a plan would change this member. */
    public boolean isStaged() {
        return status == Status.JOINING || status == Status.LEAVING;
    }

    Member with(Status newStatus) {
        return new Member(node, incarnation, newStatus);
    }
}
