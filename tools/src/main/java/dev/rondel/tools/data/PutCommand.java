package dev.rondel.tools.data;

import dev.rondel.client.Content;
import dev.rondel.client.ObjectRef;
import dev.rondel.client.RondelClient;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Stores an object. */
@Command(
        name = "put",
        description = "Store a value, in place of whatever the key holds.",
        footerHeading = DataCommand.EXAMPLES,
        footer = {
            "  rondel put notes first hello",
            "  rondel put plain/photos cat --file cat.jpg --content-type image/jpeg",
            "  rondel put plain/people ann Ann --index age_int=41 --meta source=signup"
        })
public final class PutCommand extends KeyCommand {
    @Parameters(index = "2", arity = "0..1", paramLabel = "VALUE", description = "The value, as text.")
    @Nullable
    String value;

    @Option(names = "--file", paramLabel = "FILE", description = "Holds the value; - is standard input.")
    @Nullable
    Path file;

    @Option(
            names = "--content-type",
            paramLabel = "TYPE",
            description = "By default text/plain, or application/octet-stream for a file.")
    @Nullable
    String contentType;

    @Option(names = "--meta", paramLabel = "NAME=VALUE", description = "An entry of metadata.")
    List<String> metadata = new ArrayList<>();

    @Option(names = "--index", paramLabel = "NAME=TERM", description = "A term of the index NAME_bin or NAME_int.")
    List<String> indexes = new ArrayList<>();

    @Option(names = "--if-absent", description = "Fail if the key has a value.")
    boolean ifAbsent;

    @Override
    void run(RondelClient client, Output out) throws IOException {
        Content content = content();
        if (contentType != null) content = content.withContentType(Text.checked(contentType));
        for (var pair : metadata.stream().map(Text::pair).toList())
            content = content.withMetadata(pair.getKey(), pair.getValue());
        for (var pair : indexes.stream().map(Text::pair).toList())
            content = content.withIndex(pair.getKey(), pair.getValue());
        ObjectRef ref = bucket(client).object(key());
        if (ifAbsent) ref.putIfAbsent(content);
        else ref.put(content);
        out.done();
    }

    private Content content() throws IOException {
        if (value != null && file == null) return Content.text(Text.checked(value));
        if (value != null || file == null) throw mistake("give either a VALUE or --file, where - is standard input");
        try (InputStream in = open(file)) {
            byte[] bytes = in.readNBytes(ItemLines.MAX_BYTES);
            if (in.read() >= 0) throw refusal("%s is longer than %d MiB".formatted(file, ItemLines.MAX_BYTES >> 20));
            return Content.of(bytes);
        }
    }
}
