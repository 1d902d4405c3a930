package dev.rondel.server.service;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.RequestException.Category;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a request asks of the current object. A write checks them with a read of its own, which is atomic with it only in
 * a transactional type.
 *
 * @param ifMatch ETags or {@link #ANY}; empty for no condition, as is {@code ifNoneMatch}
 * @param ifUnmodifiedSince microseconds since 1970
 */
public record Conditions(
        List<Bytes> ifMatch,
        List<Bytes> ifNoneMatch,
        @Nullable Long ifUnmodifiedSince,
        @Nullable Bytes ifVclock) {
    public static final Bytes ANY = Bytes.utf8("*");
    public static final Conditions NONE = new Conditions(List.of(), List.of(), null, null);
    public static final Conditions ABSENT = new Conditions(List.of(), List.of(ANY), null, null);

    public static Conditions unchangedSince(Bytes vclock) {
        return new Conditions(List.of(), List.of(), null, vclock);
    }

    boolean isEmpty() {
        return ifNoneMatch.isEmpty() && asksOnlyNoneMatch();
    }

    boolean asksOnlyNoneMatch() {
        return ifMatch.isEmpty() && ifUnmodifiedSince == null && ifVclock == null;
    }

    void check(Siblings current) {
        checkUnchanged(current);
        if (isAlreadyHeld(current)) throw matchFound();
    }

    static RequestException matchFound() {
        return new RequestException(Category.CONDITION_UNMET, "match_found");
    }

    /** Checks all but {@code ifNoneMatch}, which a read answers in its own way. */
    public void checkUnchanged(Siblings current) {
        String term = current.isLive() ? "modified" : "notfound";
        boolean later = ifUnmodifiedSince != null && current.isModifiedSince(ifUnmodifiedSince);
        if (later || (!ifMatch.isEmpty() && !matches(ifMatch, current))) {
            throw new RequestException(Category.CONDITION_UNMET, term);
        }
        if (ifVclock != null && !(current.isLive() && ifVclock.equals(current.vclock()))) {
            throw new RequestException(Category.CONFLICT, term);
        }
    }

    public boolean isAlreadyHeld(Siblings current) {
        return matches(ifNoneMatch, current);
    }

    private static boolean matches(List<Bytes> tags, Siblings current) {
        return current.isLive() && (tags.contains(ANY) || tags.contains(current.etag()));
    }
}
