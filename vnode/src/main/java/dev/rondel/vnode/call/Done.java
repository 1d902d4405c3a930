package dev.rondel.vnode.call;

/** The answer that says only that a request was carried out. */
public enum Done {
    DONE;

    public static final Codec<Done> CODEC = new Codec<>((done, out) -> {}, in -> DONE);
}
