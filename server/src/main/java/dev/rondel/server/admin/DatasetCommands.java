package dev.rondel.server.admin;

import dev.rondel.config.BucketId;
import dev.rondel.config.Words;
import dev.rondel.server.service.Errors;
import dev.rondel.txn.Dataset;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Transactions;
import dev.rondel.vnode.Reply;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Creates, lists and deletes datasets. */
final class DatasetCommands {
    private final Supplier<Transactions> transactions;

    DatasetCommands(Supplier<Transactions> transactions) {
        this.transactions = transactions;
    }

    /** The arguments are a name, the buckets, and perhaps a time. */
    Admin.Action create(List<String> args) {
        List<BucketId> buckets = Stream.of(args.get(1).split(",", -1))
                .map(DatasetCommands::bucket)
                .toList();
        Moment at = args.size() > 2 ? new Moment.At(time(args.get(2))) : Moment.NOW;
        return done -> transactions
                .get()
                .createDataset(
                        args.get(0),
                        buckets,
                        at,
                        reply(done, dataset -> Result.of(true, List.of("created " + line(dataset)), fields(dataset))));
    }

    Admin.Action delete(String name) {
        return done -> transactions.get().deleteDataset(name, reply(done, _ -> Result.message(name + " deleted")));
    }

    Result list() {
        List<Dataset> all = transactions.get().datasets();
        return Result.of(
                true,
                all.isEmpty()
                        ? List.of("There are no datasets.")
                        : all.stream().map(DatasetCommands::line).toList(),
                Map.of("datasets", all.stream().map(DatasetCommands::fields).toList()));
    }

    private static <T> Reply<T> reply(Consumer<Result> done, Function<T, Result> report) {
        return Reply.of(
                result -> done.accept(report.apply(result)), failure -> done.accept(Result.error(Errors.of(failure))));
    }

    private static BucketId bucket(String path) {
        String[] parts = path.split("/", 2);
        if (parts.length < 2 || parts[0].isEmpty() || parts[1].isEmpty())
            throw new IllegalArgumentException("'%s' is not TYPE/BUCKET".formatted(Words.shown(path)));
        return BucketId.of(parts[0], parts[1]);
    }

    private static long time(String text) {
        if (text.matches("\\d{1,18}")) return Long.parseLong(text);
        throw new IllegalArgumentException(
                "'%s' is not a time in microseconds since 1970".formatted(Words.shown(text)));
    }

    private static String line(Dataset dataset) {
        Instant instant = Instant.EPOCH.plus(dataset.time(), ChronoUnit.MICROS);
        String buckets = dataset.buckets().stream()
                .map(bucket -> bucket.type() + "/" + bucket.name())
                .collect(Collectors.joining(","));
        return "%s at %d (%s): %s".formatted(dataset.name(), dataset.time(), instant, buckets);
    }

    private static Map<String, ?> fields(Dataset dataset) {
        List<Map<String, String>> buckets = dataset.buckets().stream()
                .map(bucket -> Map.of(
                        "type", bucket.type().toUtf8(), "bucket", bucket.name().toUtf8()))
                .toList();
        return Map.of("name", dataset.name(), "time", dataset.time(), "buckets", buckets);
    }
}
