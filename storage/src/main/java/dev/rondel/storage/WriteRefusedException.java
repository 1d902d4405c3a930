package dev.rondel.storage;

/** The store takes no write now, because its disk is full or has failed. */
public final class WriteRefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public WriteRefusedException(String problem) {
        super(problem);
    }
}
