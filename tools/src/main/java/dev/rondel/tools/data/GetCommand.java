package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.client.RondelClient;
import dev.rondel.tools.CommandFailure;
import java.util.Iterator;
import picocli.CommandLine.Command;

/** Prints what a key holds. */
@Command(
        name = "get",
        description = "Print a key's value.",
        footerHeading = DataCommand.EXAMPLES,
        footer = {
            "  rondel get notes first",
            "  rondel get plain/photos cat > cat.jpg",
            "  rondel get --json plain/people ann"
        })
public final class GetCommand extends KeyCommand {
    @Override
    void run(RondelClient client, Output out) {
        Iterator<Item> items = Reads.key(bucket(client), key(), null).iterator();
        if (!items.hasNext()) {
            show(items, out);
            return;
        }
        Item first = items.next();
        boolean isOneValue = first.siblings().size() == 1 && !items.hasNext();
        if (isOneValue && !json) {
            print(first.siblings().getFirst().getValue(), out);
            return;
        }
        out.item(first);
        items.forEachRemaining(out::item);
        if (first.kind() == null && !isOneValue)
            throw new CommandFailure(CommandFailure.SIBLINGS, "the key has siblings; a put replaces them all");
    }

    private void print(ByteString value, Output out) {
        if (streams().isTerminal()) {
            String text = Text.lines(value);
            out.raw(ByteString.copyFromUtf8(text.endsWith("\n") ? text : text + "\n"));
        } else out.raw(value);
    }
}
