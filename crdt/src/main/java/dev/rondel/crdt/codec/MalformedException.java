package dev.rondel.crdt.codec;

/** Bytes that are not in the format they were read as. */
public final class MalformedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public MalformedException(String problem) {
        super(problem);
    }

    static MalformedException tooShort() {
        return new MalformedException("the data ends too soon");
    }
}
