package dev.rondel.server.security;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A permission on a bucket; with no bucket, on a whole type; with no type, on everything. */
public record Grant(
        Permission permission,
        @Nullable Bytes type,
        @Nullable Bytes bucket) {
    public Grant {
        if (type != null && permission.isClusterWide())
            throw new IllegalArgumentException(permission + " concerns the whole cluster; write 'on any'");
    }

    static Grant decode(Decoder in) {
        return new Grant(Permission.parse(in.text()), in.optionalBytes(), in.optionalBytes());
    }

    void encode(Encoder out) {
        out.text(permission.toString()).optionalBytes(type).optionalBytes(bucket);
    }

    /** Null if the grants hold this or a wider one, and otherwise this. */
    @Nullable
    Grant unlessIn(Set<Grant> held) {
        boolean covered = held.contains(this)
                || held.contains(new Grant(permission, type, null))
                || held.contains(new Grant(permission, null, null));
        return covered ? null : this;
    }

    public String scope() {
        if (type == null) return "any";
        return bucket == null ? type.toString() : type + "/" + bucket;
    }
}
