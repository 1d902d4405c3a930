package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.client.AccessDeniedException;
import dev.rondel.client.Bucket;
import dev.rondel.client.InvalidRequestException;
import dev.rondel.client.RondelClient;
import dev.rondel.client.Row;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.tools.NewFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Writes a bucket as JSON Lines. */
@Command(
        name = "export",
        description = "Write a bucket as JSON Lines, in order of key.",
        footerHeading = DataCommand.EXAMPLES,
        footer = {"  rondel export plain/people people.jsonl", "  rondel export sets/tags | gzip > tags.jsonl.gz"})
public final class ExportCommand extends DataCommand {
    @Parameters(index = "0", paramLabel = "BUCKET", description = BUCKET)
    String bucketName = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "FILE",
            description = "A new file; by default standard output.")
    Path file = Path.of("-");

    @Override
    void run(RondelClient client, Output out) throws IOException, InterruptedException {
        BucketName name = BucketName.parse(bucketName);
        Bucket bucket = name.in(client).with(options -> options.notfoundOk(false));
        DataType kind = Item.kindToCopy(name, bucket.properties());
        try (Progress progress = progress()) {
            NewFile.Filling filling = target -> {
                try (Output lines = new Output(target, true)) {
                    read(bucket, kind, item -> {
                        lines.item(item);
                        progress.advance("lines exported");
                    });
                }
            };
            if (file.toString().equals("-")) {
                filling.fill(streams().out());
                return;
            }
            NewFile.write(file, filling);
            out.either(
                    Output.object().put("file", file.toString()).put("lines", progress.count()),
                    Text.line("wrote %d lines to %s".formatted(progress.count(), file)));
        }
    }

    private void read(Bucket bucket, @Nullable DataType kind, Consumer<Item> each) {
        if (isTransactional(bucket)) {
            for (Row row : bucket.scan().rows()) each.accept(Item.of(row, kind));
            return;
        }
        try (Lanes<Stream<Item>> lanes = new Lanes<>(Lanes.READING_WIDTH, items -> items.forEach(each))) {
            for (ByteString key : bucket.keys())
                lanes.submit(key, bucketName, () -> Reads.key(bucket, key, kind).peek(lanes::expectLike));
            lanes.finish();
        }
    }

    /** Riak's message of properties has no field for it, but only such a bucket can be scanned. */
    private static boolean isTransactional(Bucket bucket) {
        try {
            bucket.with(options -> options.pageSize(1)).scan().rows().page(ByteString.EMPTY);
            return true;
        } catch (InvalidRequestException | AccessDeniedException e) {
            return false;
        }
    }
}
