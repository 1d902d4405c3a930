package dev.rondel.ring;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.config.InvalidPropsException;
import dev.rondel.config.PropOverrides;
import dev.rondel.config.PropRules;
import dev.rondel.crdt.codec.Bytes;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The bucket types. Each change returns a new value, or throws {@link RefusedException} or
 * {@link InvalidPropsException}.
 *
 * @param nValChanges how many changes have altered the n_val of some bucket
 * @param entries what other layers keep in the log, by name
 */
record Catalog(
        Map<Bytes, BucketType> types,
        Map<Bytes, Declared> declared,
        long nValChanges,
        SortedMap<String, Bytes> entries) {
    static final Catalog INITIAL = new Catalog(Map.of(), Map.of(), 0, Collections.emptySortedMap())
            .with(BucketType.created(BucketId.DEFAULT_TYPE, PropOverrides.NONE).activated(), false);

    /** What configuration files have said of one type: the latest to take effect, and each node's last. */
    record Declared(PropOverrides latest, Map<NodeId, PropOverrides> byNode) {}

    @Nullable
    BucketType active(Bytes name) {
        BucketType type = types.get(name);
        return type != null && type.isActive() ? type : null;
    }

    Catalog create(Bytes name, PropOverrides overrides) {
        String problem = PropRules.typeNameProblem(name);
        if (problem != null) throw new RefusedException(problem);
        if (active(name) != null) {
            throw refusal(
                    Outcome.Kind.REFUSED, name + " is already active; use `bucket-type update`", "already_active");
        }
        PropRules.checkNewType(overrides);
        return with(BucketType.created(name, overrides), false);
    }

    Catalog activate(Bytes name) {
        BucketType type = existing(name);
        return type.isActive() ? this : with(type.activated(), false);
    }

    Catalog update(Bytes name, PropOverrides change) {
        if (name.equals(BucketId.DEFAULT_TYPE)) {
            String message = "the type default is set in the configuration file, and cannot be updated";
            throw refusal(Outcome.Kind.REFUSED, message, "no_default_update");
        }
        BucketType type = existing(name);
        if (!type.isActive()) {
            throw refusal(Outcome.Kind.NO_TYPE, name + " is not active; activate it or create it again", "not_active");
        }
        PropRules.checkChange(type.props(), change);
        return replace(type, type.overrides().with(change));
    }

    /**
     * Refuses a type's new properties if they conflict with a bucket's own. It is a check of proposals, as a log must replay
     * as it always has.
     */
    void checkBucketsAfter(Catalog before) {
        for (BucketType type : types.values()) {
            BucketType old = before.types.get(type.name());
            if (old == null || old.overrides().equals(type.overrides())) continue;
            type.buckets().forEach(bucket -> {
                String conflict = PropRules.conflictIn(type.propsOf(bucket));
                if (conflict == null || PropRules.conflictIn(old.propsOf(bucket)) != null) return;
                throw new RefusedException(
                        "in the bucket '%s', %s; change that bucket first".formatted(bucket, conflict));
            });
        }
    }

    Catalog setBucket(BucketId bucket, PropOverrides change) {
        BucketType type = typeOf(bucket);
        PropRules.checkChange(type.propsOf(bucket.name()), change);
        return replaceBucket(
                type, bucket.name(), type.overridesOf(bucket.name()).with(change));
    }

    Catalog resetBucket(BucketId bucket) {
        return replaceBucket(typeOf(bucket), bucket.name(), PropOverrides.NONE);
    }

    Catalog setEntry(String name, @Nullable Bytes value) {
        SortedMap<String, Bytes> changed = new TreeMap<>(entries);
        if (value == null) changed.remove(name);
        else changed.put(name, value);
        return new Catalog(types, declared, nValChanges, Collections.unmodifiableSortedMap(changed));
    }

    /**
     * Takes note of a node's file. Only an edit of that file changes an existing type, and only the first node to
     * bring the edit: so restarts undo no admin's update, and nodes whose files differ do not take turns.
     */
    Catalog declare(NodeId node, Bytes name, PropOverrides wanted) {
        Declared before = declared.getOrDefault(name, new Declared(PropOverrides.NONE, Map.of()));
        PropOverrides previous = before.byNode().get(node);
        if (wanted.equals(previous)) return this;
        boolean takesEffect = before.byNode().isEmpty() || (previous != null && !wanted.equals(before.latest()));
        Catalog changed = takesEffect ? edit(name, previous == null ? PropOverrides.NONE : previous, wanted) : this;
        Declared after = new Declared(takesEffect ? wanted : before.latest(), plus(before.byNode(), node, wanted));
        return new Catalog(changed.types, plus(declared, name, after), changed.nValChanges, entries);
    }

    private Catalog edit(Bytes name, PropOverrides previous, PropOverrides wanted) {
        BucketType type = active(name);
        if (type == null) return create(name, wanted).activate(name);
        Map<String, Object> old = previous.toMap();
        Map<String, Object> edited = wanted.toMap();
        Map<String, Object> merged = type.overrides().toMap();
        old.keySet().stream().filter(prop -> !edited.containsKey(prop)).forEach(merged::remove);
        edited.entrySet().removeAll(old.entrySet());
        merged.putAll(edited);
        PropOverrides replacement = PropOverrides.of(merged);
        BucketProps result = BucketType.resolve(name, replacement);
        PropRules.checkChange(type.props(), PropOverrides.of(result.toMap()).with(replacement));
        // These leave the map of properties when they are unset, so that check does not see them go.
        if (result.dataType() != type.props().dataType()) throw new RefusedException("datatype cannot be removed");
        if (result.isTransactional() != type.props().isTransactional()) {
            throw new RefusedException("a type that is transactional or consistent must stay so");
        }
        return replace(type, replacement);
    }

    private BucketType existing(Bytes name) {
        BucketType type = types.get(name);
        if (type == null) throw refusal(Outcome.Kind.NO_TYPE, name + " is not an existing bucket type", "undefined");
        return type;
    }

    private BucketType typeOf(BucketId bucket) {
        BucketType type = active(bucket.type());
        if (type != null) return type;
        throw new RefusedException(new Outcome(Outcome.Kind.NO_TYPE, "No bucket-type named '" + bucket.type() + "'"));
    }

    private Catalog replace(BucketType type, PropOverrides overrides) {
        if (overrides.equals(type.overrides())) return this;
        BucketType changed = type.with(overrides);
        return with(changed, changed.props().nVal() != type.props().nVal());
    }

    private Catalog replaceBucket(BucketType type, Bytes bucket, PropOverrides overrides) {
        if (overrides.equals(type.overridesOf(bucket))) return this;
        BucketType changed = type.withBucket(bucket, overrides);
        return with(
                changed, changed.propsOf(bucket).nVal() != type.propsOf(bucket).nVal());
    }

    private Catalog with(BucketType type, boolean changesNVal) {
        return new Catalog(plus(types, type.name(), type), declared, nValChanges + (changesNVal ? 1 : 0), entries);
    }

    private static <K, V> Map<K, V> plus(Map<K, V> map, K key, V value) {
        Map<K, V> copy = new HashMap<>(map);
        copy.put(key, value);
        return copy;
    }

    private static RefusedException refusal(Outcome.Kind kind, String message, String riakTerm) {
        return new RefusedException(new Outcome(kind, message, "Invalid bucket properties: " + riakTerm));
    }
}
