package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.client.Codec;
import dev.rondel.client.DataTypeRef;
import dev.rondel.client.MembersRef;
import dev.rondel.client.RondelClient;
import dev.rondel.pb.DtFetchResp.DataType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Reads or changes a set, a gset or an hll. */
@Command(
        name = "set",
        description = "Print or change a set, gset or hll.",
        footerHeading = DataCommand.EXAMPLES,
        footer = {
            "  rondel set sets/tags ann --add chess --add go --remove golf",
            "  rondel set sets/tags ann",
            "  rondel set sets/tags ann --has chess"
        })
public final class SetCommand extends KeyCommand {
    @Option(names = "--add", paramLabel = "MEMBER", description = "A member to add.")
    List<String> adds = new ArrayList<>();

    @Option(names = "--remove", paramLabel = "MEMBER", description = "A member to remove, in the same update.")
    List<String> removes = new ArrayList<>();

    @Option(names = "--has", paramLabel = "MEMBER", description = "Exit with 0 if it is a member, and with 4 if not.")
    @Nullable
    String member;

    @Option(names = "--count", description = "Print the number of members.")
    boolean count;

    @Override
    void run(RondelClient client, Output out) {
        boolean changes = !adds.isEmpty() || !removes.isEmpty();
        if (Collections.frequency(List.of(changes, count, member != null), true) > 1)
            throw mistake("give changes, --has or --count, but only one of these");
        DataTypeRef ref = bucket(client).dataType(key());
        DataType kind = kindOf(ref, DataType.SET, DataType.GSET, DataType.HLL);
        if (changes) {
            change(ref, kind);
            out.done();
        } else if (member != null) {
            if (kind == DataType.HLL) throw refusal("an hll does not keep its members");
            if (!members(ref, kind).contains(Text.argument(member)))
                throw absent("'%s' is not a member".formatted(member));
            out.done();
        } else if (count) {
            long size = kind == DataType.HLL
                    ? ref.asHll(Codec.BYTES).get()
                    : members(ref, kind).size();
            out.either(Output.object().put("count", size), Long.toString(size));
        } else show(Reads.dataType(ref, kind, List.of()).iterator(), out);
    }

    private void change(DataTypeRef ref, DataType kind) {
        List<ByteString> added = adds.stream().map(Text::argument).toList();
        if (kind == DataType.SET)
            ref.asSet(Codec.BYTES)
                    .update(added, removes.stream().map(Text::argument).toList());
        else if (!removes.isEmpty()) throw refusal("nothing can be removed from a gset or an hll");
        else if (kind == DataType.GSET) ref.asGSet(Codec.BYTES).addAll(added);
        else ref.asHll(Codec.BYTES).addAll(added);
    }

    private static MembersRef<ByteString, ?> members(DataTypeRef ref, DataType kind) {
        return kind == DataType.SET ? ref.asSet(Codec.BYTES) : ref.asGSet(Codec.BYTES);
    }
}
