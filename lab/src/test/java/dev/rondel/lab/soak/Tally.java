package dev.rondel.lab.soak;

/** Judges the reads of a counter that clients raise by one. Increments bind reads as writes do in {@link Items}. */
final class Tally {
    private long possible;
    private long binding;
    private long unsettled;

    /** Increments with no answer that an audit found applied. They would otherwise hide as many lost ones. */
    private long found;

    synchronized void sending() {
        possible++;
    }

    /** The client says that the increment changed nothing. */
    synchronized void notSent() {
        possible--;
    }

    synchronized void acknowledged(boolean isStrict) {
        if (isStrict) binding++;
        else unsettled++;
    }

    /** The least that a strict read which begins now may show. */
    synchronized long least() {
        return binding;
    }

    synchronized void check(long least, long shown) {
        if (shown < least || shown > possible)
            throw new Violation("the counter is %d, and should be from %d to %d".formatted(shown, least, possible));
    }

    /** Judges a read of every primary of a settled cluster. */
    synchronized void audit(long shown) {
        binding += unsettled;
        unsettled = 0;
        check(binding + found, shown);
        found = shown - binding;
    }
}
