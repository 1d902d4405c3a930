package dev.rondel.server.service;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Content;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * An object as clients see it.
 *
 * @param vclock empty if the key was never written
 */
public record Siblings(Bytes vclock, List<Version> versions) {
    public record Version(Bytes vtag, Content content) {}

    /** False if the key is absent or holds only tombstones. */
    public boolean isLive() {
        for (Version version : versions) {
            if (!version.content.deleted()) return true;
        }
        return false;
    }

    /** Changes whenever the siblings do. */
    public Bytes etag() {
        return versions.size() == 1 ? versions.get(0).vtag : Tokens.vtag(vclock);
    }

    /** Zero if unknown, as it is for a data type. */
    public long modifiedSeconds() {
        long latest = 0;
        for (Version version : versions) {
            if (version.content.modifiedMicros() == 0) return 0;
            latest = Math.max(latest, version.content.modifiedMicros());
        }
        return TimeUnit.MICROSECONDS.toSeconds(latest);
    }

    /** These siblings narrowed to the one with the vtag, or to none. */
    public Siblings only(Bytes vtag) {
        return new Siblings(
                vclock,
                versions.stream().filter(version -> version.vtag.equals(vtag)).toList());
    }

    long valueBytes() {
        long bytes = 0;
        for (Version version : versions) bytes += version.content.value().length();
        return bytes;
    }
}
