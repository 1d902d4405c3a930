package dev.rondel.client;

/** One value was asked of a key that holds several. */
public final class SiblingsException extends RondelException {
    private static final long serialVersionUID = 1;

    SiblingsException(int siblings) {
        super("the key holds %d siblings; choose among them with a Resolver".formatted(siblings), null);
    }
}
