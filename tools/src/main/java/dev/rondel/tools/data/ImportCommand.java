package dev.rondel.tools.data;

import dev.rondel.client.RondelClient;
import dev.rondel.tools.CommandFailure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Loads a bucket from JSON Lines. */
@Command(
        name = "import",
        description = "Load JSON Lines into a bucket. Running it again gives the same values.",
        footerHeading = DataCommand.EXAMPLES,
        footer = {
            "  rondel import plain/people people.jsonl",
            "  echo '{\"key\":\"ann\",\"value\":\"Ann\"}' | rondel import plain/people -"
        })
public final class ImportCommand extends DataCommand {
    @Parameters(index = "0", paramLabel = "BUCKET", description = BUCKET)
    String bucketName = "";

    @Parameters(index = "1", paramLabel = "FILE", description = "As export writes it; - is standard input.")
    Path file = Path.of("-");

    @Override
    void run(RondelClient client, Output out) throws IOException {
        BucketName bucket = BucketName.parse(bucketName);
        Loader loader = new Loader(bucket.in(client));
        try (InputStream in = open(file);
                Progress progress = progress();
                Lanes<Boolean> lanes = new Lanes<>(Lanes.WRITING_WIDTH, loaded -> progress.advance("lines imported"))) {
            ItemLines lines = new ItemLines(in);
            for (Item next = next(lines, lanes); next != null; next = next(lines, lanes)) {
                Item item = next;
                lanes.expectLike(item);
                lanes.submit(item.key(), lines.place(), () -> {
                    loader.load(item);
                    return true;
                });
            }
            lanes.finish();
            out.either(
                    Output.object().put("lines", progress.count()),
                    "imported %d lines into %s".formatted(progress.count(), bucket));
        }
    }

    /** A faulty line is reported only once all before it are in. */
    private static @Nullable Item next(ItemLines lines, Lanes<?> lanes) throws IOException {
        try {
            return lines.next();
        } catch (CommandFailure fault) {
            lanes.finish();
            throw fault;
        }
    }
}
