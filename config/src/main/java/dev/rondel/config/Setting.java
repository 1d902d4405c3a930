package dev.rondel.config;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table of node settings. */
@SuppressWarnings("ImmutableEnumChecker") // Kinds are immutable, which their type cannot show.
enum Setting {
    NODENAME("nodename", new Kind("use text", null, Object::toString), "rondel@127.0.0.1"),
    RACK("rack", rack(), ""),
    GOSSIP_PORT("gossip.port", Kind.integer(0, 0xffff), "0"),
    PB_LISTENER("listener.protobuf.internal", endpoint(), "127.0.0.1:8087"),
    HTTP_LISTENER("listener.http.internal", endpoint(), "127.0.0.1:8098"),
    CERT_FILE("ssl.certfile", path(), ""),
    KEY_FILE("ssl.keyfile", path(), ""),
    CA_FILE("ssl.cacertfile", path(), ""),
    RING_SIZE("ring_size", Kind.oneOf(new Integer[] {8, 16, 32, 64, 128, 256, 512, 1024}), "64"),
    SYNC("storage.sync", Kind.oneOf(NodeSettings.Sync.values()), "always"),
    SYNC_INTERVAL("storage.sync_interval", duration(), "1s"),
    SEGMENT_SIZE("storage.segment_size", segmentSize(), "32MB"),
    OBJECT_SIZE("object.size.maximum", size(), "50MB"),
    SIBLINGS("object.siblings.maximum", Kind.atLeast(1), "100"),
    FETCH_SIZE("datatype.fetch.maximum", size(), "32MB"),
    CONCURRENT_REQUESTS("max_concurrent_requests", Kind.atLeast(1), "50000"),
    TRANSFER_LIMIT("transfer_limit", Kind.atLeast(1), "2"),
    DELETE_MODE("delete_mode", deleteMode(), "3s"),
    ANTI_ENTROPY("anti_entropy", activeOrPassive(), "active");

    private static final Pattern SIZE = Pattern.compile("(\\d{1,10}) *(?:([kmg])i?)?b?");

    final String key;
    final Kind kind;
    final String fallback;

    Setting(String key, Kind kind, String fallback) {
        this.key = key;
        this.kind = kind;
        this.fallback = fallback;
    }

    static @Nullable Setting keyed(String key) {
        return Stream.of(values())
                .filter(setting -> setting.key.equals(key))
                .findFirst()
                .orElse(null);
    }

    private static Kind path() {
        return new Kind("use a file's path", null, plain -> plain instanceof String text ? text : null);
    }

    private static Kind rack() {
        return new Kind(
                "use up to 64 letters, digits, dots, dashes and underscores",
                null,
                plain -> Kind.text(plain).matches("[\\w.-]{0,64}") ? Kind.text(plain) : null);
    }

    private static Kind endpoint() {
        return new Kind("use \"HOST:PORT\"", null, plain -> Endpoint.parse(Kind.text(plain)));
    }

    private static Kind activeOrPassive() {
        return new Kind("use active or passive", null, plain -> switch (Kind.text(plain)) {
            case "active", "on", "true" -> true;
            case "passive", "off", "false" -> false;
            default -> null;
        });
    }

    /** A delay, or the word {@code keep}. */
    private static Kind deleteMode() {
        return new Kind(
                "use keep, immediate or a delay from 1ms to 1h, such as 3s", null, plain -> switch (Kind.text(plain)) {
                    case "keep" -> "keep";
                    case "immediate" -> Duration.ZERO;
                    default -> duration().read(plain);
                });
    }

    /** Units are powers of 1024, as in Riak and unlike HOCON's own. */
    private static Kind size() {
        return new Kind("use a size from 1 byte to 1GB, such as 512KB or 50MB", null, plain -> {
            Matcher parts = SIZE.matcher(Kind.text(plain));
            if (!parts.matches()) return null;
            int shift = parts.group(2) == null ? 0 : 10 * ("kmg".indexOf(parts.group(2)) + 1);
            long count = Long.parseLong(parts.group(1));
            return count < 1 || count > 1 << (30 - shift) ? null : Integer.valueOf((int) count << shift);
        });
    }

    private static Kind segmentSize() {
        return new Kind(
                "use a size from 1MB to 1GB",
                null,
                plain -> size().read(plain) instanceof Integer bytes && bytes >= 1 << 20 ? bytes : null);
    }

    private static Kind duration() {
        return new Kind("use a time from 1ms to 1h, such as 200ms or 5s", null, plain -> {
            try {
                Duration time =
                        ConfigFactory.parseMap(Map.of("time", Kind.text(plain))).getDuration("time");
                return time.toMillis() < 1 || time.compareTo(Duration.ofHours(1)) > 0 ? null : time;
            } catch (ConfigException notATime) {
                return null;
            }
        });
    }
}
