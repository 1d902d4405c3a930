package dev.rondel.config;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How many replicas must answer: a number, or a share of n_val. */
public final class Quorum {
    public static final Quorum ONE = new Quorum(-1);
    public static final Quorum QUORUM = new Quorum(-2);
    public static final Quorum ALL = new Quorum(-3);

    private final int count;

    private Quorum(int count) {
        this.count = count;
    }

    public static Quorum of(int replicas) {
        if (replicas < 0) throw new IllegalArgumentException("a quorum cannot be negative");
        return new Quorum(replicas);
    }

    /** Reads a number, {@code one}, {@code quorum} or {@code all}; null for any other text. */
    public static @Nullable Quorum parse(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "one" -> ONE;
            case "quorum" -> QUORUM;
            case "all" -> ALL;
            default -> text.matches("\\d{1,9}") ? of(Integer.parseInt(text)) : null;
        };
    }

    /** The number of replicas meant. A plain number may exceed n_val. */
    public int resolve(int nVal) {
        if (count >= 0) return count;
        if (count == ONE.count) return 1;
        return count == ALL.count ? nVal : nVal / 2 + 1;
    }

    /** An Integer, or the word for a symbolic quorum. */
    public Object plain() {
        if (count >= 0) return count;
        if (count == ONE.count) return "one";
        return count == ALL.count ? "all" : "quorum";
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Quorum that && count == that.count;
    }

    @Override
    public int hashCode() {
        return count;
    }

    @Override
    public String toString() {
        return plain().toString();
    }
}
