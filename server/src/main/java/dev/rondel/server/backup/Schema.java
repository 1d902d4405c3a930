package dev.rondel.server.backup;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.ring.BucketType;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Bucket types and buckets' properties, as declarations that another cluster can take one by one, and again. */
final class Schema {
    private Schema() {}

    static List<Bytes> of(ClusterState state) {
        List<Bytes> declarations = new ArrayList<>();
        for (BucketType type : state.types()) {
            declarations.add(declaration(type, null, type.overrides()));
            type.buckets().sorted().forEach(name -> declarations.add(declaration(type, name, type.overridesOf(name))));
        }
        return declarations;
    }

    private static Bytes declaration(BucketType type, @Nullable Bytes bucket, PropOverrides overrides) {
        return Step.encoded(out ->
                overrides.encode(out.bytes(type.name()).bool(type.isActive()).optionalBytes(bucket)));
    }

    static void declare(Cluster cluster, Decoder in, Consumer<Outcome> reply) {
        Bytes name = in.bytes();
        boolean isActive = in.bool();
        Bytes bucket = in.optionalBytes();
        PropOverrides overrides = PropOverrides.decode(in);
        BucketType present = cluster.state().type(name);
        if (bucket != null) {
            cluster.setBucket(
                    new BucketId(name, bucket),
                    present == null ? overrides : present.props().inForce(overrides),
                    reply);
        } else if (present != null && present.isActive()) {
            reply.accept(compare(present, BucketType.resolve(name, overrides)));
        } else {
            cluster.createType(name, overrides, created -> {
                if (created.isDone() && isActive) cluster.activateType(name, reply);
                else reply.accept(created);
            });
        }
    }

    /** A type that the new cluster has already is its operator's choice, so it is checked and not changed. */
    private static Outcome compare(BucketType present, BucketProps wanted) {
        Map<String, Object> ours = present.props().toMap();
        Map<String, Object> theirs = wanted.toMap();
        List<String> differences = Stream.concat(ours.keySet().stream(), theirs.keySet().stream())
                .distinct()
                .filter(prop -> !Objects.equals(ours.get(prop), theirs.get(prop)))
                .map(prop -> "%s is %s in the backup and %s here".formatted(prop, theirs.get(prop), ours.get(prop)))
                .toList();
        if (differences.isEmpty()) return Outcome.DONE;
        String message = "the bucket type %s differs: %s. Give it the backup's properties, and restore again"
                .formatted(present.name(), String.join("; ", differences));
        return new Outcome(Outcome.Kind.REFUSED, message, message);
    }
}
