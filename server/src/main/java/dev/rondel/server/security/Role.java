package dev.rondel.server.security;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A user or a group. The two share one space of names. */
public final class Role {
    public enum Kind {
        USER,
        GROUP;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    final Kind kind;
    final Set<String> groups = new LinkedHashSet<>();
    final Set<Grant> grants = new LinkedHashSet<>();

    /** Empty if there is no password. */
    String passwordHash = "";

    Role(Kind kind) {
        this.kind = kind;
    }

    static Role decode(Decoder in) {
        Role role = new Role(in.bool() ? Kind.USER : Kind.GROUP);
        role.passwordHash = in.text();
        role.groups.addAll(in.list(Decoder::text));
        role.grants.addAll(in.list(Grant::decode));
        return role;
    }

    void encode(Encoder out) {
        out.bool(kind == Kind.USER).text(passwordHash);
        out.list(groups, (group, to) -> to.text(group)).list(grants, Grant::encode);
    }

    public boolean hasPassword() {
        return !passwordHash.isEmpty();
    }

    public List<String> groups() {
        return List.copyOf(groups);
    }

    public List<Grant> grants() {
        return List.copyOf(grants);
    }
}
