package dev.rondel.server.security;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a caller must hold for a request to run. Every piece of work names one, so that none can be left unguarded. */
@FunctionalInterface
public interface Need {
    /** Open to anyone who can reach the port, with no TLS and no login. */
    Need NOTHING = held -> null;

    /** Open to anyone who has logged in. */
    Need LOGIN = held -> null;

    /** The first grant that is needed and not held, or null if there is none. */
    @Nullable
    Grant missingFrom(Set<Grant> held);

    static Need of(Permission permission) {
        return held -> new Grant(permission, null, null).unlessIn(held);
    }

    static Need onType(Permission permission, Bytes type) {
        return held -> new Grant(permission, type, null).unlessIn(held);
    }

    static Need on(Permission permission, BucketId bucket) {
        return held -> new Grant(permission, bucket.type(), bucket.name()).unlessIn(held);
    }

    /** Met by the permission on any one scope. */
    static Need somewhere(Permission permission) {
        return held -> held.stream().anyMatch(grant -> grant.permission() == permission)
                ? null
                : new Grant(permission, null, null);
    }

    static <T> Need each(List<T> items, Function<T, Need> needOf) {
        return held -> {
            for (T item : items) {
                Grant missing = needOf.apply(item).missingFrom(held);
                if (missing != null) return missing;
            }
            return null;
        };
    }

    default Need and(Need other) {
        return each(List.of(this, other), need -> need);
    }
}
