package dev.rondel.tools.data;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.rondel.client.Bucket;
import dev.rondel.client.Content;
import dev.rondel.client.Key;
import dev.rondel.client.ObjectRef;
import dev.rondel.client.RondelClient;
import dev.rondel.client.Row;
import dev.rondel.client.Transaction;
import dev.rondel.config.Words;
import dev.rondel.pb.RpbBucketProps;
import dev.rondel.tools.CommandFailure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs one transaction. */
@Command(
        name = "txn",
        description = "Read, check and write transactional keys, all or nothing.",
        footerHeading = DataCommand.EXAMPLES,
        footer = {
            "  rondel txn --create txn/accounts ann 100 --create txn/accounts bob 0",
            "  rondel txn --expect txn/accounts ann 100 --put txn/accounts ann 70 --put txn/accounts bob 30",
            "  rondel txn --get txn/accounts ann --get txn/accounts bob"
        })
public final class TxnCommand extends DataCommand {
    private static final String KEY = "BUCKET KEY";
    private static final String KEY_VALUE = "BUCKET KEY VALUE";

    @Option(
            names = "--get",
            arity = "2",
            paramLabel = KEY,
            hideParamSyntax = true,
            description = "Print the value that the transaction found.")
    List<String> gets = new ArrayList<>();

    @Option(
            names = "--expect",
            arity = "3",
            paramLabel = KEY_VALUE,
            hideParamSyntax = true,
            description = "Fail unless the key has this value.")
    List<String> expects = new ArrayList<>();

    @Option(
            names = "--create",
            arity = "3",
            paramLabel = KEY_VALUE,
            hideParamSyntax = true,
            description = "Store a value; fail if the key has one.")
    List<String> creates = new ArrayList<>();

    @Option(
            names = "--put",
            arity = "3",
            paramLabel = KEY_VALUE,
            hideParamSyntax = true,
            description = "Store a value.")
    List<String> puts = new ArrayList<>();

    @Option(
            names = "--increment",
            arity = "3",
            paramLabel = "BUCKET KEY N",
            hideParamSyntax = true,
            description = "Add to a counter.")
    List<String> increments = new ArrayList<>();

    @Option(names = "--delete", arity = "2", paramLabel = KEY, hideParamSyntax = true, description = "Delete a key.")
    List<String> deletes = new ArrayList<>();

    @Option(names = "--status", paramLabel = "ID", description = "Instead, settle and print a transaction's outcome.")
    @Nullable
    String id;

    /** One use of an option. The value is empty if it takes none. */
    private record Step(Bucket bucket, ByteString key, String value) {
        ObjectRef object() {
            return bucket.object(key);
        }
    }

    @Override
    void run(RondelClient client, Output out) {
        boolean writes = !Stream.of(creates, puts, increments, deletes).allMatch(List::isEmpty);
        if ((writes || !gets.isEmpty() || !expects.isEmpty()) == (id != null))
            throw mistake("give the transaction's steps, or else --status; see rondel txn --help");
        if (id != null) {
            String outcome = Text.word(client.transactions().status(uuid(id)).getOutcome());
            out.either(Output.object().put("outcome", outcome), outcome);
            return;
        }
        List<Step> reads = steps(client, gets, 2);
        // Asked first, as nothing may fail once the transaction has committed.
        Map<String, RpbBucketProps> props = new HashMap<>();
        for (Step read : reads) props.computeIfAbsent(read.bucket.toString(), name -> read.bucket.properties());
        List<Row> rows = client.transact(tx -> {
            List<Row> found = reads.isEmpty()
                    ? List.of()
                    : tx.read(reads.stream().map(Step::object).toList());
            for (Step step : steps(client, expects, 3)) check(step, tx.get(step.object()));
            write(client, tx);
            return found;
        });
        for (int i = 0; i < rows.size(); i++) {
            String bucket = reads.get(i).bucket.toString();
            Item item = Item.of(rows.get(i), Item.kindIn(requireNonNull(props.get(bucket))));
            out.heading("BUCKET", "KEY", "VALUE");
            out.either(
                    ItemWriter.write(item).put("bucket", bucket),
                    Text.line(bucket),
                    Text.line(item.key()),
                    Output.cell(item));
        }
        if (rows.isEmpty()) out.done();
    }

    private static UUID uuid(String text) {
        try {
            return UUID.fromString(text);
        } catch (IllegalArgumentException e) {
            throw mistake("'%s' is not a transaction's id, which is a UUID".formatted(Words.shown(text)));
        }
    }

    private static void check(Step expected, Optional<Content> found) {
        if (found.map(Content::bytes).equals(Optional.of(Text.argument(expected.value)))) return;
        String actual =
                found.map(content -> "'" + Words.shown(content.text()) + "'").orElse("no object");
        throw new CommandFailure(
                CommandFailure.CONDITION_FAILED,
                Text.line("%s has %s, not '%s'; nothing was written"
                        .formatted(expected.object(), actual, expected.value)));
    }

    private void write(RondelClient client, Transaction tx) {
        Set<Key> written = new HashSet<>();
        BiConsumer<List<Step>, Consumer<Step>> apply = (steps, action) -> steps.forEach(step -> {
            if (!written.add(step.object().key())) throw mistake(step.object() + " is written twice");
            action.accept(step);
        });
        apply.accept(steps(client, creates, 3), step -> tx.create(step.object(), Content.text(step.value)));
        apply.accept(steps(client, puts, 3), step -> tx.put(step.object(), Content.text(step.value)));
        apply.accept(steps(client, deletes, 2), step -> tx.delete(step.object()));
        apply.accept(
                steps(client, increments, 3),
                step -> tx.increment(step.bucket.dataType(step.key).asCounter(), Text.number(step.value)));
    }

    private static List<Step> steps(RondelClient client, List<String> words, int arity) {
        List<Step> steps = new ArrayList<>();
        for (int i = 0; i < words.size(); i += arity) {
            String value = arity == 3 ? Text.checked(words.get(i + 2)) : "";
            steps.add(new Step(BucketName.parse(words.get(i)).in(client), Text.argument(words.get(i + 1)), value));
        }
        return steps;
    }
}
