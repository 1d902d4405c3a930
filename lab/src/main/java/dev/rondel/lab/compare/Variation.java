package dev.rondel.lab.compare;

import java.util.Locale;

/** The cases of {@code lab/compare-wide}, in the order that they run. Each differs from the base in one way. */
enum Variation {
    BASE("Base"),
    HTTP("HTTP"),
    JAVA_CLIENT("Rondel's Java client"),
    BASHO_CLIENT("Basho's Java client"),
    IN_FLIGHT_1("1 in flight"),
    IN_FLIGHT_16("16 in flight"),
    IN_FLIGHT_1024("1,024 in flight"),
    HOT_KEY("One hot key"),
    VALUE_16B("Values of 16 B"),
    COMPACTION("During compaction"),
    HANDOFF("During handoff"),
    MORE_DATA("Ten times the keys"),
    NODE_DOWN("One node down"),
    VALUE_100KB("Values of 100 KB"),
    VALUE_10MB("Values of 10 MB, 4 in flight"),
    NODES_1("1 node"),
    NODES_5("5 nodes"),
    TLS("TLS");

    /** What a case may preload, so that large values do not take all of its time. */
    private static final int PRELOAD_BYTES_PER_BASE_KEY = 5_000;

    final String title;

    Variation(String title) {
        this.title = title;
    }

    /** The case whose cluster this one runs on. */
    Variation host() {
        return this == NODES_1 || this == NODES_5 || this == TLS ? this : BASE;
    }

    int nodes() {
        return switch (this) {
            case NODES_1 -> 1;
            case NODES_5 -> 5;
            default -> 3;
        };
    }

    int inFlight() {
        return switch (this) {
            case IN_FLIGHT_1 -> 1;
            // With 64, each node would hold more than half of its heap in values.
            case VALUE_10MB -> 4;
            case IN_FLIGHT_16 -> 16;
            case IN_FLIGHT_1024 -> 1024;
            default -> 64;
        };
    }

    int valueSize() {
        return switch (this) {
            case VALUE_16B -> 16;
            case VALUE_100KB -> 100 << 10;
            case VALUE_10MB -> 10 << 20;
            default -> 1 << 10;
        };
    }

    int keys(int baseKeys) {
        return switch (this) {
            case HOT_KEY -> 1;
            case MORE_DATA -> Math.multiplyExact(10, baseKeys);
            case VALUE_100KB, VALUE_10MB ->
                Math.max(inFlight(), (int) ((long) baseKeys * PRELOAD_BYTES_PER_BASE_KEY / valueSize()));
            default -> baseKeys;
        };
    }

    /** Whether it times data types and transfers too, as far as its interface has them. */
    boolean hasAllFeatures() {
        return switch (this) {
            case BASE, HTTP, JAVA_CLIENT, BASHO_CLIENT, HOT_KEY, NODE_DOWN -> true;
            default -> false;
        };
    }

    /** Whether it runs code, in the nodes or the driver, that the cases before it have not. */
    boolean startsCold() {
        return switch (this) {
            case HTTP, JAVA_CLIENT, BASHO_CLIENT, HOT_KEY, NODE_DOWN -> true;
            // It follows the return of the node that was down.
            case VALUE_100KB -> true;
            default -> false;
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
