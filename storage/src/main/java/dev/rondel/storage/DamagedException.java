package dev.rondel.storage;

/** Stored bytes failed their checksum, and were not served. */
public sealed class DamagedException extends RuntimeException permits ClosedRowsException {
    private static final long serialVersionUID = 1;

    public DamagedException(String problem) {
        super(problem);
    }
}
