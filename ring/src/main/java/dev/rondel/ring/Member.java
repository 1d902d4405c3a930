package dev.rondel.ring;

/**
 * A node as the log knows it.
 *
 * @param incarnation names the node's journal, so a node that lost any of it has a new one
 */
public record Member(NodeId node, long incarnation, Status status, Profile profile) {
    public enum Status {
        /** Staged to join. It serves clients, but owns nothing and has no vote. */
        JOINING,
        VALID,
        /** Staged to leave. */
        LEAVING,
        /** Its leave is committed. It gives up its partitions, and then whatever else it holds. */
        EXITING
    }

    public boolean isVoter() {
        return status != Status.JOINING;
    }

    boolean isStaying() {
        return status == Status.JOINING || status == Status.VALID;
    }

    Member with(Status newStatus) {
        return new Member(node, incarnation, newStatus, profile);
    }
}
