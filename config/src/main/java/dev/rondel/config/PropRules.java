package dev.rondel.config;

import dev.rondel.config.InvalidPropsException.Problem;
import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rules between properties, and on what may change. Each check throws {@link InvalidPropsException}. */
public final class PropRules {
    private PropRules() {}

    /** Why a type cannot be created under this name, or null if it can. */
    public static @Nullable String typeNameProblem(Bytes name) {
        if (name.isEmpty()) return "a bucket type needs a name";
        boolean reserved = name.equals(BucketId.DEFAULT_TYPE) || name.equals(Bytes.utf8("any"));
        return reserved ? "the bucket type name '" + name + "' is reserved" : null;
    }

    /** Checks the properties that a type is created with. */
    public static void checkNewType(PropOverrides overrides) {
        InvalidPropsException.throwIfAny(conflicts(BucketProps.ofType(overrides)));
    }

    /** Why a bucket cannot have these properties together, or null if it can. */
    public static @Nullable String conflictIn(BucketProps props) {
        return conflicts(props).stream()
                .map(problem -> problem.property() + " " + problem.complaint())
                .findFirst()
                .orElse(null);
    }

    /** Checks a change to an active type, or to a bucket, whose properties are now {@code current}. */
    public static void checkChange(BucketProps current, PropOverrides change) {
        List<Problem> problems = new ArrayList<>();
        for (Prop prop : Prop.values()) {
            Object wanted = change.get(prop);
            if (prop.scope == Prop.Scope.TYPE && wanted != null && !wanted.equals(current.find(prop))) {
                problems.add(new Problem(prop.word(), "can only be set when a bucket type is created"));
            }
        }
        if (current.isTransactional() && change.get(Prop.N_VAL) instanceof Integer wanted && wanted != current.nVal()) {
            problems.add(new Problem("n_val", "is fixed at " + current.nVal() + " in a transactional type"));
        }
        if (change.get(Prop.HLL_PRECISION) instanceof Integer wanted && wanted > current.hllPrecision()) {
            problems.add(new Problem("hll_precision", "can only fall; it is " + current.hllPrecision()));
        }
        InvalidPropsException.throwIfAny(problems.isEmpty() ? conflicts(current.with(change)) : problems);
    }

    private static List<Problem> conflicts(BucketProps props) {
        List<Problem> problems = new ArrayList<>();
        for (Prop prop : Prop.values()) {
            String need = props.unmetNeedOf(prop);
            // A default passes anywhere, as some clients send every property they know.
            if (need != null && !Objects.equals(props.find(prop), prop.fallback)) {
                problems.add(new Problem(prop.word(), "needs " + need));
            }
        }
        if (props.dataType() != null) {
            if (!props.allowMult()) problems.add(new Problem("allow_mult", "must be true with a datatype"));
            for (Prop excluded : List.of(Prop.LAST_WRITE_WINS, Prop.WRITE_ONCE, Prop.IMMUTABLE)) {
                if (props.isOn(excluded)) problems.add(new Problem(excluded.word(), "must be false with a datatype"));
            }
        } else if (props.isOn(Prop.LAST_WRITE_WINS) && props.isOn(Prop.DVV_ENABLED)) {
            problems.add(new Problem("last_write_wins", "can only be true if dvv_enabled is set to false"));
        }
        if (props.isTransactional()) {
            for (Prop excluded : List.of(Prop.WRITE_ONCE, Prop.IMMUTABLE)) {
                if (props.isOn(excluded))
                    problems.add(new Problem(excluded.word(), "must be false in a transactional type"));
            }
            if (props.placement() == Placement.HASHED)
                problems.add(new Problem("placement", "must be colocated in a transactional type"));
            if (props.composition() == Composition.REFERENCE)
                problems.add(new Problem("composition", "must be auto or embedded in a transactional type"));
        }
        if (props.placement() == Placement.HASHED && props.composition() == Composition.EMBEDDED) {
            problems.add(new Problem("composition", "must be auto or reference with placement hashed"));
        }
        return problems;
    }
}
