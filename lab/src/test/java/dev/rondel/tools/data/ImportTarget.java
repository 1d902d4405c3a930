package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.fuzz.Target;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.MapEntry;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbLink;
import dev.rondel.pb.RpbPair;
import dev.rondel.tools.CommandFailure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.ObjectMapper;

/** The lines that {@code rondel import} reads. What {@code export} would write of each must read as the same again. */
public final class ImportTarget implements Target {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final ByteString TEXT = ByteString.copyFromUtf8("t\u00e9xt");
    private static final ByteString BINARY = ByteString.copyFrom(new byte[] {0, -1});

    @Override
    public List<Bytes> seeds() {
        RpbContent plain =
                RpbContent.newBuilder().setValue(TEXT).setContentType(TEXT).build();
        RpbContent rich = plain.toBuilder()
                .setValue(BINARY)
                .setCharset(TEXT)
                .setContentEncoding(BINARY)
                .addUsermeta(RpbPair.newBuilder().setKey(TEXT).setValue(BINARY))
                .addIndexes(RpbPair.newBuilder().setKey(TEXT).setValue(TEXT))
                .addLinks(RpbLink.newBuilder().setBucket(TEXT).setKey(TEXT).setTag(TEXT))
                .build();
        List<MapEntry> leaves = Stream.of("n_counter", "s_set", "r_register", "f_flag")
                .map(name -> MapEntry.newBuilder()
                        .setField(ItemParser.field(name))
                        .addSetValue(TEXT)
                        .build())
                .toList();
        DtValue data = DtValue.newBuilder()
                .setCounterValue(Long.MAX_VALUE)
                .addSetValue(BINARY)
                .addGsetValue(TEXT)
                .addMapValue(MapEntry.newBuilder()
                        .setField(ItemParser.field("m_map"))
                        .addAllMapValue(leaves))
                .build();
        List<Bytes> seeds = new ArrayList<>(
                List.of(line(Item.object(TEXT, List.of(plain))), line(Item.object(BINARY, List.of(plain, rich)))));
        for (DataType kind : DataType.values())
            if (kind != DataType.HLL) seeds.add(line(Item.dataType(TEXT, kind, data)));
        seeds.add(Bytes.utf8("\ufeff{\"key\":1,\"value\":{\"a\":[1.50e3,null]}}\r\n\n{\"key\":2,\"counter\":1e9}"));
        return seeds;
    }

    @Override
    public boolean accepts(Bytes input) throws IOException {
        List<Item> items;
        try {
            items = read(input);
        } catch (CommandFailure refused) {
            return false;
        }
        for (Item item : items) {
            Bytes line = line(item);
            if (!line.equals(line(read(line).get(0)))) throw new AssertionError(line + " came back changed");
        }
        return true;
    }

    private static List<Item> read(Bytes file) throws IOException {
        ItemLines lines = new ItemLines(new ByteArrayInputStream(file.toArray()));
        List<Item> items = new ArrayList<>();
        for (Item item = lines.next(); item != null; item = lines.next()) items.add(item);
        return items;
    }

    private static Bytes line(Item item) {
        return Bytes.wrap(JSON.writeValueAsBytes(ItemWriter.write(item)));
    }
}
