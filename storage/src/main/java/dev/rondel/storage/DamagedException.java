package dev.rondel.storage;

/** Stored bytes failed their checksum, and were not served. */
public final class DamagedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public DamagedException(String problem) {
        super(problem);
    }
}
