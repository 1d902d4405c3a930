package dev.rondel.server.security;

import static java.util.Objects.requireNonNull;

import dev.rondel.server.service.RequestException;
import java.net.InetAddress;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A user who has logged in. A change of policy applies to the very next request. */
public final class Caller {
    private final String user;
    private final InetAddress from;
    private final Policy.Proof shown;
    private @Nullable Policy judgedBy;
    private @Nullable Set<Grant> grants;

    Caller(String user, InetAddress from, Policy.Proof shown) {
        this.user = user;
        this.from = from;
        this.shown = shown;
    }

    /** False once the user, or the source or password that let the user in, is gone. */
    boolean isValidUnder(Policy policy) {
        if (!policy.equals(judgedBy)) {
            judgedBy = policy;
            grants = shown.equals(policy.proofFor(user, from)) ? policy.grantsOf(user) : null;
        }
        return grants != null;
    }

    void require(Need need, Policy policy) {
        if (!isValidUnder(policy)) throw RequestException.forbidden(Security.LOG_IN_FIRST);
        Grant missing = need.missingFrom(requireNonNull(grants));
        if (missing == null) return;
        throw RequestException.forbidden("Permission denied: User '%s' does not have '%s' on %s"
                .formatted(user, missing.permission(), missing.scope()));
    }
}
