package dev.rondel.config;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The properties in force: the defaults, then a type's overrides, then a bucket's. Immutable and cheap to read. */
public final class BucketProps {
    private static final PropOverrides CREATED_TYPE = PropOverrides.of(Map.of("allow_mult", true, "dvv_enabled", true));

    private final PropOverrides overrides;

    // Each request asks for these many times.
    private final int nVal;
    private final @Nullable DataType dataType;
    private final Placement placement;

    private BucketProps(PropOverrides overrides) {
        this.overrides = overrides;
        nVal = (Integer) value(Prop.N_VAL);
        dataType = (DataType) overrides.get(Prop.DATATYPE);
        placement = (Placement) value(Prop.PLACEMENT);
    }

    /** The properties of the type {@code default}. */
    public static BucketProps ofDefaultType(PropOverrides overrides) {
        return new BucketProps(overrides);
    }

    /** The properties of a created type. See {@link PropRules} for what may be set. */
    public static BucketProps ofType(PropOverrides overrides) {
        return new BucketProps(CREATED_TYPE.with(overrides));
    }

    /** These properties with more laid over them: a bucket's over its type's. */
    public BucketProps with(PropOverrides more) {
        return more.isEmpty() ? this : new BucketProps(overrides.with(inForce(more)));
    }

    /** What a bucket's overrides come to over these: it cannot keep more precision than its type has fallen to. */
    public PropOverrides inForce(PropOverrides more) {
        return more.get(Prop.HLL_PRECISION) instanceof Integer wanted && wanted > hllPrecision()
                ? more.with(PropOverrides.of(Map.of("hll_precision", hllPrecision())))
                : more;
    }

    public int nVal() {
        return nVal;
    }

    public Quorum r() {
        return (Quorum) value(Prop.R);
    }

    public Quorum w() {
        return (Quorum) value(Prop.W);
    }

    public Quorum dw() {
        return (Quorum) value(Prop.DW);
    }

    public Quorum rw() {
        return (Quorum) value(Prop.RW);
    }

    public Quorum pr() {
        return (Quorum) value(Prop.PR);
    }

    public Quorum pw() {
        return (Quorum) value(Prop.PW);
    }

    public Quorum nodeConfirms() {
        return (Quorum) value(Prop.NODE_CONFIRMS);
    }

    public boolean notfoundOk() {
        return isOn(Prop.NOTFOUND_OK);
    }

    public boolean basicQuorum() {
        return isOn(Prop.BASIC_QUORUM);
    }

    public boolean sloppyQuorum() {
        return isOn(Prop.SLOPPY_QUORUM);
    }

    public int timeoutMillis() {
        return (Integer) value(Prop.TIMEOUT);
    }

    public boolean allowMult() {
        return isOn(Prop.ALLOW_MULT);
    }

    public SiblingRule siblingRule() {
        if (isOn(Prop.LAST_WRITE_WINS)) return SiblingRule.LAST_WRITE_WINS;
        if (overrides.get(Prop.ALLOW_MULT) == null) return SiblingRule.OVERWRITE_IF_BLIND;
        return allowMult() ? SiblingRule.KEEP : SiblingRule.LAST_WRITE_WINS;
    }

    /** Null in a type of plain objects. */
    public @Nullable DataType dataType() {
        return dataType;
    }

    public int hllPrecision() {
        return (Integer) value(Prop.HLL_PRECISION);
    }

    public Composition composition() {
        return (Composition) value(Prop.COMPOSITION);
    }

    public Placement placement() {
        return placement;
    }

    public int shards() {
        return (Integer) value(Prop.SHARDS);
    }

    /** Whether keys are versioned and written by transactions, as {@code transactional} or {@code consistent} asks. */
    public boolean isTransactional() {
        return isOn(Prop.TRANSACTIONAL) || isOn(Prop.CONSISTENT);
    }

    /** Whether each object's key is the SHA-256 of its content. */
    public boolean isImmutable() {
        return isOn(Prop.IMMUTABLE);
    }

    /** Whether writes are fsynced before they are acknowledged, whatever the nodes' {@code storage.sync} is. */
    public boolean syncsOnWrite() {
        return !value(Prop.SYNC_ON_WRITE).equals("backend");
    }

    /** How long a transactional type's past stays readable. */
    public int historySeconds() {
        return (Integer) value(Prop.HISTORY);
    }

    /**
     * A new map of what a props reply shows: Booleans, Integers, Strings, empty hook lists and {@code {mod, fun}} maps.
     * {@link PropOverrides#of} takes it back.
     */
    public Map<String, Object> toMap() {
        Map<String, Object> plain = new LinkedHashMap<>();
        for (Prop prop : Prop.values()) {
            Object value = find(prop);
            if (value != null && unmetNeedOf(prop) == null) plain.put(prop.word(), Prop.plain(value));
        }
        return plain;
    }

    /** What must be set for the property to mean anything here, or null if it does. */
    @Nullable
    String unmetNeedOf(Prop prop) {
        return switch (prop) {
            case HLL_PRECISION -> dataType() == DataType.HLL ? null : "datatype hll";
            case COMPOSITION -> dataType() != null ? null : "a datatype";
            case PLACEMENT ->
                dataType() == DataType.SET || dataType() == DataType.GSET || dataType() == DataType.MAP
                        ? null
                        : "datatype set, gset or map";
            case SHARDS -> placement() == Placement.HASHED ? null : "placement hashed";
            case TRANSACTIONAL, CONSISTENT, IMMUTABLE -> isOn(prop) ? null : "to be true";
            case HISTORY -> isTransactional() ? null : "transactional true";
            default -> null;
        };
    }

    @Nullable
    Object find(Prop prop) {
        Object value = overrides.get(prop);
        return value != null ? value : prop.fallback;
    }

    boolean isOn(Prop prop) {
        return (Boolean) value(prop);
    }

    private Object value(Prop prop) {
        return requireNonNull(find(prop));
    }

    @Override
    public String toString() {
        return toMap().toString();
    }
}
