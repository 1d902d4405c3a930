package dev.rondel.tools.data;

import dev.rondel.client.DataTypeRef;
import dev.rondel.client.RondelClient;
import dev.rondel.pb.DtFetchResp.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Reads or changes a counter. */
@Command(
        name = "counter",
        description = "Print a counter, or add to it.",
        footerHeading = DataCommand.EXAMPLES,
        footer = {"  rondel counter counters/pages home --add 5", "  rondel counter counters/pages home"})
public final class CounterCommand extends KeyCommand {
    @Option(names = "--add", paramLabel = "N", description = "The amount to add, which may be negative.")
    @Nullable
    Long amount;

    @Override
    void run(RondelClient client, Output out) {
        DataTypeRef ref = bucket(client).dataType(key());
        if (amount == null) {
            show(Reads.dataType(ref, kindOf(ref, DataType.COUNTER), List.of()).iterator(), out);
            return;
        }
        ref.asCounter().increment(amount);
        out.done();
    }
}
