package dev.rondel.server.service.shell;

import dev.rondel.vnode.Key;
import java.util.List;

/** The keys that work may touch, as hashes. Lanes cross if they share a key, and rarely otherwise. */
public final class Lanes {
    /** For work that may touch any key. */
    public static final Lanes ALL = new Lanes(new long[0]);

    /** Work on more keys takes all lanes, so that comparing any two stays cheap. */
    private static final int MAX_KEYS = 16;

    private final long[] hashes;

    private Lanes(long[] hashes) {
        this.hashes = hashes;
    }

    public static Lanes of(List<Key> keys) {
        if (keys.size() > MAX_KEYS) return ALL;
        long[] hashes = new long[keys.size()];
        for (int i = 0; i < hashes.length; i++) {
            Key key = keys.get(i);
            hashes[i] = 31 * key.bucket().name().hash64() + key.name().hash64();
        }
        return new Lanes(hashes);
    }

    boolean cross(Lanes other) {
        for (long ours : hashes) {
            for (long theirs : other.hashes) if (ours == theirs) return true;
        }
        return hashes.length == 0 || other.hashes.length == 0;
    }
}
