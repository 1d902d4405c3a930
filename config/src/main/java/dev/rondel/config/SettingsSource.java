package dev.rondel.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import com.typesafe.config.ConfigUtil;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** Turns a settings file and {@code KEY=VALUE} assignments into HOCON that remembers where each value came from. */
public final class SettingsSource {
    private static final ConfigParseOptions HOCON =
            ConfigParseOptions.defaults().setSyntax(ConfigSyntax.CONF).setAllowMissing(false);

    private SettingsSource() {}

    /** An assignment as a line of a settings file. A shell has taken the value's quotes, so they are put back. */
    public static String asLine(String assignment) {
        String[] parts = assignment.split("=", 2);
        if (parts.length < 2 || parts[0].isBlank()) {
            throw new InvalidSettingsException("--set " + Words.shown(assignment) + ": write KEY=VALUE");
        }
        String value = parts[1].strip();
        boolean isHocon = value.startsWith("{") || value.startsWith("\"") || value.matches("\\w+|\\[ *]");
        return parts[0].strip() + " = " + (isHocon ? value : ConfigUtil.quoteString(value));
    }

    static Config layered(Path file, List<String> assignments) {
        return parsed(() -> Files.notExists(file)
                ? assigned(assignments)
                : assigned(assignments).withFallback(ConfigFactory.parseFile(file.toFile(), HOCON)));
    }

    static Config assigned(List<String> assignments) {
        return parsed(() -> {
            Config config = ConfigFactory.empty();
            for (String assignment : assignments) {
                ConfigParseOptions options = HOCON.setOriginDescription("--set " + Words.shown(assignment));
                config = ConfigFactory.parseString(asLine(assignment), options).withFallback(config);
            }
            return config;
        });
    }

    private static Config parsed(Supplier<Config> parser) {
        try {
            return parser.get().resolve();
        } catch (ConfigException e) {
            throw new InvalidSettingsException(String.valueOf(e.getMessage()));
        }
    }
}
