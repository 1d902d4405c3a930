package dev.rondel.server.service;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Content;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An object as clients see it.
 *
 * @param vclock empty if the key was never written
 * @param snapshot the time that a transactional key was read at; 0 for other keys
 */
public record Siblings(Bytes vclock, List<Version> versions, long snapshot) {
    private static final long MICROS_PER_SECOND = 1_000_000;

    public record Version(Bytes vtag, Content content) {}

    /** A version of a transactional key, whose time in decimal is its vclock and its ETag. */
    static Siblings ofVersion(long time, @Nullable Content value, long snapshot) {
        if (time == 0) return new Siblings(Bytes.EMPTY, List.of(), snapshot);
        Bytes tag = Bytes.utf8(Long.toString(time));
        return new Siblings(tag, List.of(new Version(tag, value == null ? Content.tombstone(time) : value)), snapshot);
    }

    public boolean isVersioned() {
        return snapshot != 0;
    }

    /** False if the key is absent or holds only tombstones. */
    public boolean isLive() {
        for (Version version : versions) {
            if (!version.content.deleted()) return true;
        }
        return false;
    }

    /** Changes whenever the siblings do. */
    public Bytes etag() {
        return versions.size() == 1 ? versions.getFirst().vtag : Tokens.vtag(vclock);
    }

    /**
     * Zero if unknown, as it is for a data type. For a version it is the first whole second at which that was the
     * newest. If the read cannot vouch for one, it is the second before, against which the version counts as modified.
     */
    public long modifiedSeconds() {
        long micros = modifiedMicros();
        long next = Math.ceilDiv(micros, MICROS_PER_SECOND);
        return next * MICROS_PER_SECOND <= snapshot ? next : micros / MICROS_PER_SECOND;
    }

    /** A version is judged to the microsecond, even if it is a deletion; anything else to the second. */
    public boolean isModifiedSince(long micros) {
        return isVersioned() ? modifiedMicros() > micros : isLive() && modifiedSeconds() * MICROS_PER_SECOND > micros;
    }

    private long modifiedMicros() {
        long latest = 0;
        for (Version version : versions) {
            if (version.content.modifiedMicros() == 0) return 0;
            latest = Math.max(latest, version.content.modifiedMicros());
        }
        return latest;
    }

    /** These siblings narrowed to the one with the vtag, or to none. */
    public Siblings only(Bytes vtag) {
        return new Siblings(
                vclock,
                versions.stream().filter(version -> version.vtag.equals(vtag)).toList(),
                snapshot);
    }

    long valueBytes() {
        long bytes = 0;
        for (Version version : versions) bytes += version.content.value().length();
        return bytes;
    }
}
