package dev.rondel.client;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Named snapshots of transactional buckets, whose versions are kept until the dataset is deleted. */
public final class Datasets {
    private static final Pattern LINE = Pattern.compile("^(.+?) at (\\d+) \\(", Pattern.MULTILINE);

    private final RondelClient client;

    Datasets(RondelClient client) {
        this.client = client;
    }

    /** Pins the buckets as they are now, and returns the moment to read them at. */
    public Moment create(String name, List<Bucket> buckets) {
        return Futures.await(() -> createAsync(name, buckets));
    }

    public CompletableFuture<Moment> createAsync(String name, List<Bucket> buckets) {
        String paths = buckets.stream().map(Bucket::toString).collect(Collectors.joining(","));
        return run("dataset", "create", name, paths).thenApply(text -> Moment.of(name));
    }

    /** Each dataset's time, by its name. */
    public Map<String, Long> list() {
        return Futures.await(this::listAsync);
    }

    public CompletableFuture<Map<String, Long>> listAsync() {
        return run("dataset", "list")
                .thenApply(text -> LINE.matcher(text)
                        .results()
                        .collect(Collectors.toUnmodifiableMap(
                                line -> line.group(1), line -> Long.valueOf(line.group(2)))));
    }

    public void delete(String name) {
        Futures.await(() -> deleteAsync(name));
    }

    public CompletableFuture<Void> deleteAsync(String name) {
        return Futures.discarding(run("dataset", "delete", name));
    }

    private CompletableFuture<String> run(String... words) {
        return client.adminAsync(words).thenApply(reply -> {
            if (reply.getUnavailable())
                throw new UnknownOutcomeException(
                        "the change may or may not have been made (%s)"
                                .formatted(reply.getText().strip()),
                        null);
            if (!reply.getOk())
                throw new InvalidRequestException(reply.getText().strip());
            return reply.getText();
        });
    }
}
