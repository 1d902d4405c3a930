package dev.rondel.server.admin;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.BucketType;
import dev.rondel.ring.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What the admin commands show of bucket types. */
final class TypeReports {
    private final Cluster cluster;

    TypeReports(Cluster cluster) {
        this.cluster = cluster;
    }

    Result status(String name) {
        BucketType type = cluster.state().type(Bytes.utf8(name));
        if (type == null) return Result.error(name + " is not an existing bucket type");
        Map<String, Object> props = type.props().toMap();
        List<String> lines = new ArrayList<>();
        lines.add(name + (type.isActive() ? " is active" : " has been created and may be activated"));
        lines.add("");
        props.forEach((prop, value) -> lines.add(prop + ": " + erlangTerm(value)));
        lines.add("active: " + type.isActive());
        return Result.of(true, lines, Map.of("name", name, "active", type.isActive(), "props", props));
    }

    Result list() {
        List<String> lines = new ArrayList<>();
        List<Map<String, ?>> types = new ArrayList<>();
        for (BucketType type : cluster.state().types()) {
            String name = type.name().toUtf8();
            lines.add(name.replaceAll("\\p{Cntrl}", "?") + (type.isActive() ? " (active)" : " (not active)"));
            types.add(Map.of("name", name, "active", type.isActive()));
        }
        return Result.of(true, lines, Map.of("types", types));
    }

    private static Object erlangTerm(Object value) {
        return value instanceof Map<?, ?> function
                ? "{" + function.get("mod") + "," + function.get("fun") + "}"
                : value;
    }
}
