package dev.rondel.tools.data;

import dev.rondel.client.Bucket;
import dev.rondel.client.Moment;
import dev.rondel.client.Range;
import dev.rondel.client.RondelClient;
import dev.rondel.client.Scan;
import dev.rondel.pb.DtFetchResp.DataType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Lists a transactional bucket. */
@Command(
        name = "scan",
        description = "List a transactional bucket from one snapshot, or its history.",
        footerHeading = DataCommand.EXAMPLES,
        footer = {"  rondel scan txn/accounts --from a --to m", "  rondel scan txn/accounts --since 0"})
public final class ScanCommand extends ListCommand {
    @Option(names = "--from", paramLabel = "KEY", description = "The first key.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "KEY", description = "The last key.")
    @Nullable
    String to;

    @Option(names = "--at", paramLabel = "TIME", description = "The snapshot's time, in microseconds since 1970.")
    @Nullable
    Long at;

    @Option(names = "--dataset", paramLabel = "NAME", description = "Read this dataset's snapshot.")
    @Nullable
    String dataset;

    @Option(names = "--since", paramLabel = "TIME", description = "Every version after this time; 0 for all.")
    @Nullable
    Long since;

    @Override
    void run(RondelClient client, Output out) {
        if (at != null && dataset != null) throw mistake("give --at or --dataset, but not both");
        Bucket bucket = bucket(client);
        Scan scan = bucket.scan()
                .keys(new Range(from == null ? null : Text.argument(from), to == null ? null : Text.argument(to)))
                .until(new Moment(at, dataset));
        DataType kind = Item.kindIn(bucket.properties());
        each((since == null ? scan : scan.between(since)).rows(), row -> {
            Item item = Item.of(row, kind);
            out.heading("KEY", "TIME", "VALUE");
            out.either(
                    ItemWriter.write(item).put("time", row.time()),
                    Text.line(item.key()),
                    Long.toString(row.time()),
                    Output.cell(item));
        });
    }
}
