package dev.rondel.pb;

/** The symbolic quorums: the highest values of a uint32, which Java reads as negative. */
public final class Quorums {
    public static final int ONE = -2;
    public static final int QUORUM = -3;
    public static final int ALL = -4;
    /** Use the bucket's property. */
    public static final int DEFAULT = -5;

    private Quorums() {}
}
