package dev.rondel.ring;

/**
 * How a change of metadata ended.
 *
 * @param message the cause and remedy, for people; empty when done
 * @param riakMessage the same as Riak's clients expect it
 */
public record Outcome(Kind kind, String message, String riakMessage) {
    public static final Outcome DONE = new Outcome(Kind.DONE, "");

    public enum Kind {
        DONE,
        /** Against the rules. Nothing changed. */
        REFUSED,
        /** The bucket type does not exist or is not active. Nothing changed. */
        NO_TYPE,
        /** Too few members answer. Nothing changed. */
        UNAVAILABLE,
        /** Members stopped answering midway. The change may still take effect. */
        UNKNOWN
    }

    Outcome(Kind kind, String message) {
        this(kind, message, message);
    }

    static Outcome refused(String message) {
        return new Outcome(Kind.REFUSED, message);
    }

    public boolean isDone() {
        return kind == Kind.DONE;
    }
}
