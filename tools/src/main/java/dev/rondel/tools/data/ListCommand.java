package dev.rondel.tools.data;

import dev.rondel.client.Bucket;
import dev.rondel.client.Pages;
import dev.rondel.client.RondelClient;
import java.util.function.Consumer;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that lists results from one bucket. */
abstract class ListCommand extends DataCommand {
    @Parameters(index = "0", paramLabel = "BUCKET", description = BUCKET)
    String bucketName = "";

    @Option(names = "--limit", paramLabel = "N", description = "Stop after this many results.")
    long limit = Long.MAX_VALUE;

    final Bucket bucket(RondelClient client) {
        if (limit < 1) throw mistake("--limit takes 1 or more");
        return BucketName.parse(bucketName).in(client).with(options -> options.pageSize((int) Math.min(limit, 1000)));
    }

    final <T> void each(Pages<T> results, Consumer<T> action) {
        results.stream().limit(limit).forEach(action);
    }
}
