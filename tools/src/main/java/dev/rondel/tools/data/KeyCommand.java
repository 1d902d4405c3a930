package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.client.Bucket;
import dev.rondel.client.DataTypeRef;
import dev.rondel.client.RondelClient;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.tools.CommandFailure;
import java.util.Iterator;
import java.util.List;
import picocli.CommandLine.Parameters;

/** A command on one key. */
abstract class KeyCommand extends DataCommand {
    @Parameters(index = "0", paramLabel = "BUCKET", description = BUCKET)
    String bucketName = "";

    @Parameters(index = "1", paramLabel = "KEY", description = "The key.")
    String keyName = "";

    final Bucket bucket(RondelClient client) {
        return BucketName.parse(bucketName).in(client);
    }

    final ByteString key() {
        return Text.argument(keyName);
    }

    /** The kind of data type that the key's bucket holds, which must be one of those given. */
    final DataType kindOf(DataTypeRef ref, DataType... served) {
        DataType kind = ref.query(query -> query.setContextOnly(true)).getType();
        if (List.of(served).contains(kind)) return kind;
        throw refusal("%s holds %ss, not %ss".formatted(bucketName, Text.word(kind), spec.name()));
    }

    final void show(Iterator<Item> items, Output out) {
        if (!items.hasNext()) throw absent("%s has no key '%s'".formatted(bucketName, keyName));
        items.forEachRemaining(out::item);
    }

    static CommandFailure absent(String message) {
        return new CommandFailure(CommandFailure.ABSENT, Text.line(message));
    }
}
