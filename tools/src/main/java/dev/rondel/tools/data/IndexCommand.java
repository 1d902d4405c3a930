package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.client.Index;
import dev.rondel.client.RondelClient;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ObjectNode;

/** Queries a secondary index. */
@Command(
        name = "index",
        description = "Find keys by a secondary index, or list a bucket's keys.",
        footerHeading = DataCommand.EXAMPLES,
        footer = {
            "  rondel index plain/people city_bin Oslo",
            "  rondel index plain/people age_int 18 65",
            "  rondel index plain/people"
        })
public final class IndexCommand extends ListCommand {
    @Parameters(index = "1", arity = "0..1", paramLabel = "INDEX", description = "NAME_bin, NAME_int or $key.")
    @Nullable
    String index;

    @Parameters(index = "2", arity = "0..1", paramLabel = "TERM", description = "The term, or the first of a range.")
    @Nullable
    String term;

    @Parameters(index = "3", arity = "0..1", paramLabel = "LAST", description = "The last term of the range.")
    @Nullable
    String last;

    @Option(names = "--matching", paramLabel = "REGEX", description = "Keep the terms of a range that match.")
    @Nullable
    String regex;

    @Override
    void run(RondelClient client, Output out) {
        if (regex != null && last == null) throw mistake("--matching needs a range: INDEX TERM LAST");
        Consumer<ByteString> print = key -> out.either(ItemWriter.bytes(Output.object(), "key", key), Text.line(key));
        if (index == null) {
            each(bucket(client).keys(), print);
            return;
        }
        if (term == null) throw mistake("give a term after the index, or the first and last of a range");
        Index named = bucket(client).index(Text.checked(index));
        if (last == null) {
            each(named.keysWith(Text.argument(term)), print);
            return;
        }
        if (regex != null) named = named.matching(Text.checked(regex));
        each(named.between(Text.argument(term), Text.argument(last)), entry -> {
            ObjectNode found = ItemWriter.bytes(Output.object(), "term", entry.term());
            out.heading("TERM", "KEY");
            out.either(ItemWriter.bytes(found, "key", entry.key()), Text.line(entry.term()), Text.line(entry.key()));
        });
    }
}
