package dev.rondel.server.service;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.config.InvalidPropsException;
import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.BucketType;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.Outcome;
import dev.rondel.server.service.RequestException.Category;
import dev.rondel.vnode.Key;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The properties of buckets and types, and the checks on the names in every request. */
public final class PropertyService {
    private final Cluster cluster;

    PropertyService(Cluster cluster) {
        this.cluster = cluster;
    }

    /** A new map, as {@link BucketProps#toMap} gives it. */
    public Map<String, Object> ofBucket(BucketId bucket) {
        return forBucket(bucket).toMap();
    }

    public Map<String, Object> ofType(Bytes name) {
        BucketType type = cluster.state().type(name);
        if (type == null) throw Errors.unknownType(name, "Invalid bucket type: " + Errors.binary(name));
        Map<String, Object> props = type.props().toMap();
        if (!name.equals(BucketId.DEFAULT_TYPE)) {
            props.put("active", type.isActive());
            // No node is special here, so all name the same one.
            props.put("claimant", cluster.state().ring().members().getFirst().toString());
        }
        return props;
    }

    public CompletableFuture<?> setBucket(BucketId bucket, Map<String, ? extends @Nullable Object> props) {
        checkNames(bucket);
        PropOverrides change = overrides(props);
        return change(bucket.type(), reply -> cluster.setBucket(toKeep(bucket), change, reply));
    }

    public CompletableFuture<?> resetBucket(BucketId bucket) {
        checkNames(bucket);
        return change(bucket.type(), reply -> cluster.resetBucket(toKeep(bucket), reply));
    }

    public CompletableFuture<?> setType(Bytes name, Map<String, ? extends @Nullable Object> props) {
        checkName("Type", name);
        PropOverrides change = overrides(props);
        return change(name, reply -> cluster.updateType(name.compact(), change, reply));
    }

    BucketProps forBucket(BucketId bucket) {
        return resolve(bucket, PropertyService::noSuchType);
    }

    boolean isTransactional(BucketId bucket) {
        BucketProps props = cluster.state().props(bucket);
        return props != null && props.isTransactional();
    }

    BucketProps forTransaction(Key key) {
        BucketProps props = resolve(key, PropertyService::noSuchType);
        if (props.isTransactional()) return props;
        throw RequestException.invalid(
                "the bucket type '%s' is not transactional; use one created with transactional = true"
                        .formatted(key.bucket().type()));
    }

    private static String noSuchType(Bytes type) {
        return "No bucket-type named '" + type + "'";
    }

    /** Throws unless the type can be used. */
    void checkType(Bytes type) {
        forBucket(new BucketId(type, BucketId.DEFAULT_TYPE));
    }

    BucketProps forObject(Key key) {
        return resolve(key, _ -> "no_type");
    }

    BucketProps forDataType(Key key) {
        return resolve(key, type -> "Error no bucket type `" + Errors.binary(type) + "`");
    }

    private BucketProps resolve(Key key, Function<Bytes, String> unknownTypeTerm) {
        BucketProps props = resolve(key.bucket(), unknownTypeTerm);
        checkName("Key", key.name());
        return props;
    }

    private BucketProps resolve(BucketId bucket, Function<Bytes, String> unknownTypeTerm) {
        checkNames(bucket);
        checkReady();
        BucketProps props = cluster.state().props(bucket);
        if (props == null) throw Errors.unknownType(bucket.type(), unknownTypeTerm.apply(bucket.type()));
        return props;
    }

    void checkReady() {
        if (cluster.isReady()) return;
        throw new RequestException(
                Category.UNAVAILABLE, "this node is starting, joining or leaving; use another, or try again");
    }

    private static void checkNames(BucketId bucket) {
        checkName("Bucket", bucket.name());
        checkName("Type", bucket.type());
    }

    private static void checkName(String what, Bytes name) {
        if (name.isEmpty()) throw RequestException.invalid(what + " cannot be zero-length");
        if (name.length() > Limits.MAX_NAME_BYTES) {
            throw RequestException.invalid(
                    "%s of %d bytes is past the limit of %d".formatted(what, name.length(), Limits.MAX_NAME_BYTES));
        }
    }

    /** The metadata lives on, and must not keep a whole request alive. */
    private static BucketId toKeep(BucketId bucket) {
        return new BucketId(bucket.type().compact(), bucket.name().compact());
    }

    private static PropOverrides overrides(Map<String, ? extends @Nullable Object> props) {
        try {
            return PropOverrides.of(props);
        } catch (InvalidPropsException e) {
            throw invalidProps(e.riakMessage(), e.getMessage());
        }
    }

    private static RequestException invalidProps(String term, String explanation) {
        return new RequestException(Category.INVALID, term, term + "\n" + explanation);
    }

    private static CompletableFuture<?> change(Bytes type, Consumer<Consumer<Outcome>> request) {
        CompletableFuture<Outcome> ended = new CompletableFuture<>();
        request.accept(ended::complete);
        return ended.thenApply(outcome -> switch (outcome.kind()) {
            case DONE -> outcome;
            case REFUSED -> throw invalidProps(outcome.riakMessage(), outcome.message());
            case NO_TYPE -> throw Errors.unknownType(type, outcome.riakMessage());
            case UNAVAILABLE, UNKNOWN ->
                throw new RequestException(Category.UNAVAILABLE, outcome.riakMessage(), outcome.message());
        });
    }
}
