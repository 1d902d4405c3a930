package dev.rondel.lab.sim;

import dev.rondel.crdt.Kind;
import dev.rondel.vnode.Key;
import java.util.List;
import java.util.Locale;

/** A part of the product that a seed may put to work. */
enum Feature {
    SIBLINGS,
    UNTYPED_OBJECTS,
    COUNTERS,
    SETS,
    MAPS,
    HASHED_SETS,
    HASHED_MAPS,
    HASHED_REGISTERS,
    QUERIES,
    BLOBS,
    TRANSACTIONS,
    METADATA;

    private static final List<String> COMPOSITIONS = List.of("auto", "auto", "embedded", "reference");
    private static final List<String> HASHED_COMPOSITIONS = List.of("auto", "reference");

    String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Creates the bucket type that it needs. */
    Workload start(Scenario run) {
        return switch (this) {
            case SIBLINGS -> new ObjectWorkload(run, key(run), null);
            case UNTYPED_OBJECTS -> ObjectWorkload.untyped(run);
            case COUNTERS -> new CounterWorkload(run, key(run, "datatype", "counter"));
            case SETS -> collection(run, Kind.SET, false);
            case MAPS -> collection(run, Kind.MAP, false);
            case HASHED_SETS -> collection(run, Kind.SET, true);
            case HASHED_MAPS -> collection(run, Kind.MAP, true);
            case HASHED_REGISTERS -> new RegistersWorkload(run, hashed(run, "map", run.pick(HASHED_COMPOSITIONS)));
            case QUERIES -> new KeysWorkload(run, key(run).bucket(), false);
            case BLOBS -> new KeysWorkload(run, key(run, "immutable", true).bucket(), true);
            case TRANSACTIONS -> transactions(run);
            case METADATA -> new MetadataWorkload(run);
        };
    }

    private Workload collection(Scenario run, Kind kind, boolean isHashed) {
        String type = kind.name().toLowerCase(Locale.ROOT);
        String composition = run.pick(isHashed ? HASHED_COMPOSITIONS : COMPOSITIONS);
        int padding =
                run.pick(composition.equals("embedded") ? List.of(0, 100) : List.of(0, 0, 100, 100, 1_000, 6_000));
        run.note(word() + " have rows of " + padding + " bytes");
        Key key = isHashed ? hashed(run, type, composition) : key(run, "datatype", type, "composition", composition);
        return new CollectionWorkload(run, key, kind, padding, isHashed);
    }

    private Workload transactions(Scenario run) {
        int history = run.pick(List.of(600, 86_400));
        int nVal = run.pick(List.of(3, 3, 5));
        return new TransactionWorkload(
                run,
                key(run, "transactional", true, "history", history, "n_val", nVal)
                        .bucket());
    }

    private Key hashed(Scenario run, String type, String composition) {
        return key(
                run, "datatype", type, "composition", composition, "placement", "hashed", "shards", run.between(2, 5));
    }

    /** A key in a new type with these properties. */
    private Key key(Scenario run, Object... props) {
        run.note(word() + " have the type " + List.of(props));
        run.sim.createType(word(), props);
        return SimCluster.key(word(), "k");
    }
}
