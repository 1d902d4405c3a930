package dev.rondel.config;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigValue;
import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Checks HOCON against the tables of settings and properties, and refuses all that is wrong at once. */
final class SettingsReader {
    private static final String DEFAULT_TYPE = "buckets.default";
    private static final String BUCKET_TYPES = "bucket_types";
    private static final List<String> KEYS = Stream.concat(
                    Stream.of(Setting.values()).map(setting -> setting.key), Stream.of(DEFAULT_TYPE, BUCKET_TYPES))
            .toList();

    private final Config config;
    private final Map<Setting, Object> values = new EnumMap<>(Setting.class);
    private final SortedMap<Bytes, PropOverrides> bucketTypes = new TreeMap<>();
    private final List<String> problems = new ArrayList<>();
    private PropOverrides defaultType = PropOverrides.NONE;

    SettingsReader(Config config) {
        this.config = config;
        for (Setting setting : Setting.values()) {
            values.put(setting, requireNonNull(setting.kind.read(setting.fallback)));
        }
        readBlock("", config.root());
        if (!problems.isEmpty()) throw new InvalidSettingsException(String.join("\n", problems));
    }

    Object value(Setting setting) {
        return requireNonNull(values.get(setting));
    }

    PropOverrides defaultType() {
        return defaultType;
    }

    SortedMap<Bytes, PropOverrides> bucketTypes() {
        return Collections.unmodifiableSortedMap(bucketTypes);
    }

    String placeOf(Setting setting) {
        return placeOf(config.getValue(setting.key));
    }

    private void readBlock(String prefix, ConfigObject block) {
        new TreeMap<>(block).forEach((name, value) -> read(prefix + name, value));
    }

    private void read(String key, ConfigValue value) {
        Setting setting = Setting.keyed(key);
        if (key.equals(DEFAULT_TYPE)) {
            BucketProps defaults = BucketProps.ofDefaultType(PropOverrides.NONE);
            defaultType = readProps(key, value, props -> PropRules.checkChange(defaults, props));
        } else if (key.equals(BUCKET_TYPES)) {
            if (value instanceof ConfigObject types) new TreeMap<>(types).forEach(this::readType);
            else refuse(value, key + " must be a block, such as { carts { datatype = map } }");
        } else if (setting != null) {
            Object typed = setting.kind.read(value.unwrapped());
            if (typed != null) values.put(setting, typed);
            else refuse(value, key + " " + setting.kind.refusal(value.unwrapped()));
        } else if (value instanceof ConfigObject block && !isMisspeltBlock(key)) {
            readBlock(key + ".", block);
        } else {
            refuse(value, Words.shown(key) + " is not a setting; " + Words.suggestion(key, KEYS));
        }
    }

    /** Such a block is refused whole: the names inside it are near no setting's. */
    private static boolean isMisspeltBlock(String key) {
        return Words.nearest(key, List.of(DEFAULT_TYPE, BUCKET_TYPES)) != null
                && KEYS.stream().noneMatch(known -> known.startsWith(key + "."));
    }

    private void readType(String name, ConfigValue value) {
        String nameProblem = PropRules.typeNameProblem(Bytes.utf8(name));
        if (nameProblem != null) refuse(value, nameProblem);
        String key = BUCKET_TYPES + "." + Words.shown(name);
        bucketTypes.put(Bytes.utf8(name), readProps(key, value, PropRules::checkNewType));
    }

    private PropOverrides readProps(String key, ConfigValue value, Consumer<PropOverrides> rules) {
        if (!(value instanceof ConfigObject block)) {
            refuse(value, key + " must be a block of properties, such as { n_val = 3 }");
            return PropOverrides.NONE;
        }
        try {
            PropOverrides props = PropOverrides.of(block.unwrapped());
            rules.accept(props);
            return props;
        } catch (InvalidPropsException e) {
            for (InvalidPropsException.Problem problem : e.problems()) {
                refuse(block.getOrDefault(problem.property(), block), key + "." + problem.sentence());
            }
            return PropOverrides.NONE;
        }
    }

    private void refuse(ConfigValue value, String complaint) {
        problems.add(placeOf(value) + ": " + complaint);
    }

    private static String placeOf(ConfigValue value) {
        ConfigOrigin origin = value.origin();
        return origin.filename() != null
                ? origin.filename() + ":" + origin.lineNumber()
                : origin.withLineNumber(-1).description();
    }
}
