package dev.rondel.tools.bench;

import dev.rondel.config.Endpoint;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** The arguments of {@code rondel bench}. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields that have a default value.
final class BenchOptions {
    private static final int MAX_IN_FLIGHT = 100_000;
    private static final int MAX_RATE = 1_000_000;
    private static final int MAX_VALUE_SIZE = 1 << 29;

    @Parameters(
            paramLabel = "WORKLOAD",
            arity = "0..1",
            defaultValue = "mixed",
            converter = ToKind.class,
            description = {
                "insert: write new keys",
                "read: read preloaded keys",
                "mixed (the default): half reads, half read-then-write",
                "counter: increment counters",
                "set: add members to sets",
                "map: increment counters in maps",
                "transfer: move money between two accounts, in a transaction"
            })
    WorkloadKind workload;

    @Option(
            names = {"--nodes", "--node"},
            paramLabel = "HOST:PORT",
            split = ",",
            converter = ToEndpoint.class,
            description = "Protocol Buffers addresses. Default: those of the three nodes of 'rondel dev' that answer.")
    List<Endpoint> nodes = new ArrayList<>();

    @Option(
            names = "--type",
            paramLabel = "NAME",
            description = "Bucket type. Default: plain, counters, sets, maps or txn.")
    @Nullable
    String type;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            converter = ToDuration.class,
            description = "How long to measure, such as 30s or 5m. Default: 10s.")
    @Nullable
    Duration duration;

    @Option(names = "--operations", paramLabel = "N", description = "Measure this many operations instead.")
    @Nullable
    Integer operations;

    @Option(
            names = "--warm-up",
            paramLabel = "TIME",
            defaultValue = "3s",
            converter = ToDuration.class,
            description = "Unmeasured load first. Default: ${DEFAULT-VALUE}.")
    Duration warmUp;

    @Option(
            names = "--in-flight",
            paramLabel = "N",
            defaultValue = "64",
            description = "Requests under way at once. Default: ${DEFAULT-VALUE}.")
    int inFlight;

    @Option(
            names = "--rate",
            paramLabel = "N",
            description = "Start this many operations a second, and time each from when it was due."
                    + " Default: start one when another ends.")
    @Nullable
    Integer rate;

    @Option(
            names = "--connections",
            paramLabel = "N",
            description =
                    "Over all nodes. Default: one for each request in flight; with fewer, requests are pipelined.")
    @Nullable
    Integer connections;

    @Option(
            names = "--value-size",
            paramLabel = "BYTES",
            defaultValue = "1024",
            description = "Of each object. Default: ${DEFAULT-VALUE}.")
    int valueSize;

    @Option(
            names = "--keys",
            paramLabel = "N",
            defaultValue = "10000",
            description = "Keys to spread the load over, except for insert. Default: ${DEFAULT-VALUE}.")
    int keys;

    @Option(
            names = "--fields",
            paramLabel = "N",
            defaultValue = "10",
            description = "Counters in each map. Default: ${DEFAULT-VALUE}.")
    int fields;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            defaultValue = "10s",
            converter = ToDuration.class,
            description =
                    "How long to wait for a reply, and to retry a final check that makes no progress. Default: ${DEFAULT-VALUE}.")
    Duration timeout;

    @Option(names = "--json", description = "Print the result as one JSON object.")
    boolean json;

    /** Throws IllegalArgumentException naming the first option that is out of range. */
    void validate() {
        if (duration != null && operations != null)
            throw new IllegalArgumentException("give --duration or --operations, not both");
        if (duration != null && duration.isZero()) throw new IllegalArgumentException("--duration must be above 0");
        if (timeout.toMillis() == 0) throw new IllegalArgumentException("--timeout must be above 0");
        requireRange("--operations", operations, 1, Integer.MAX_VALUE / 2);
        requireRange("--in-flight", inFlight, 1, MAX_IN_FLIGHT);
        requireRange("--rate", rate, 1, MAX_RATE);
        requireRange("--connections", connections, 1, MAX_IN_FLIGHT);
        requireRange("--value-size", valueSize, Values.MIN_SIZE, MAX_VALUE_SIZE);
        requireRange("--keys", keys, workload == WorkloadKind.TRANSFER ? 2 : 1, Integer.MAX_VALUE / 2);
        requireRange("--fields", fields, 1, Integer.MAX_VALUE);
    }

    String bucketType() {
        return Objects.requireNonNullElse(type, workload.defaultType);
    }

    Pace pace() {
        return rate == null ? Pace.closed(inFlight) : Pace.open(rate, inFlight);
    }

    Limit limit() {
        return operations != null
                ? Limit.ofOperations(operations)
                : Limit.of(Objects.requireNonNullElse(duration, Duration.ofSeconds(10)));
    }

    private static void requireRange(String option, @Nullable Integer value, int least, int most) {
        if (value != null && (value < least || value > most)) {
            throw new IllegalArgumentException(
                    "%s must be from %d to %d, not %d".formatted(option, least, most, value));
        }
    }

    static final class ToKind implements ITypeConverter<WorkloadKind> {
        @Override
        public WorkloadKind convert(String text) {
            return Arrays.stream(WorkloadKind.values())
                    .filter(kind -> kind.name().equalsIgnoreCase(text))
                    .findAny()
                    .orElseThrow(() -> new TypeConversionException(
                            "'%s' is not one of %s".formatted(text, List.of(WorkloadKind.values()))));
        }
    }

    static final class ToEndpoint implements ITypeConverter<Endpoint> {
        @Override
        public Endpoint convert(String text) {
            Endpoint endpoint = Endpoint.parse(text.strip());
            if (endpoint == null) throw new TypeConversionException("'%s' is not HOST:PORT".formatted(text));
            return endpoint;
        }
    }

    static final class ToDuration implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            try {
                Duration time = Duration.parse("PT" + text + (text.matches("[\\d.]+") ? "s" : ""));
                if (time.isNegative() || time.toHours() > 24)
                    throw new TypeConversionException("'%s' is not from 0s to 24h".formatted(text));
                return time;
            } catch (DateTimeParseException e) {
                throw new TypeConversionException("'%s' is not a time such as 0.5s, 30s, 5m or 1h".formatted(text));
            }
        }
    }
}
