package dev.rondel.lab.measure;

import com.google.protobuf.ByteString;
import dev.rondel.pb.Connection;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtQueryReq;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.MapField;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.LongStream;

/** A set whose members, or a map whose counters, are named by numbers in an order unrelated to theirs. */
record Container(boolean isMap, String key, int size) {
    private static final int LOAD_BATCH = 1_000;
    private static final long SCATTER = 0x9e3779b97f4a7c15L;
    private static final ByteString BUCKET = ByteString.copyFromUtf8("measure");

    static ByteString name(long number) {
        return hex(number * SCATTER);
    }

    private static ByteString hex(long number) {
        return ByteString.copyFromUtf8(HexFormat.of().toHexDigits(number));
    }

    /** In the order of the names, which loads in two thirds of the time. */
    void load(Connection connection) throws IOException {
        // Adding the least long makes a signed sort an unsigned one.
        long[] order = LongStream.range(0, size)
                .map(number -> number * SCATTER + Long.MIN_VALUE)
                .sorted()
                .toArray();
        for (int from = 0; from < size; from += LOAD_BATCH) {
            add(
                    connection,
                    Arrays.stream(order, from, Math.min(size, from + LOAD_BATCH))
                            .mapToObj(each -> hex(each - Long.MIN_VALUE))
                            .toList());
        }
        Gauges.require(count(connection) == size, key + " to hold " + size);
    }

    /** Adds the members, or adds 1 to the counters, with these numbers. Gives a context that includes them. */
    ByteString add(Connection connection, long from, long to) throws IOException {
        return add(
                connection, LongStream.range(from, to).mapToObj(Container::name).toList());
    }

    private ByteString add(Connection connection, List<ByteString> names) throws IOException {
        DtOp.Builder op = DtOp.newBuilder();
        for (ByteString name : names) {
            if (isMap)
                op.getMapOpBuilder()
                        .addUpdatesBuilder()
                        .setField(field(name))
                        .getCounterOpBuilder()
                        .setIncrement(1);
            else op.getSetOpBuilder().addAdds(name);
        }
        return connection.update(update(op).setReturnContext(true).build()).getContext();
    }

    void remove(Connection connection, long number, ByteString context) throws IOException {
        DtOp.Builder op = DtOp.newBuilder();
        if (isMap) op.getMapOpBuilder().addRemoves(field(name(number)));
        else op.getSetOpBuilder().addRemoves(name(number));
        connection.update(update(op).setContext(context).build());
    }

    boolean holds(Connection connection, long number) throws IOException {
        return sizeOf(connection, isMap ? query().addFields(field(name(number))) : query().addMembers(name(number)))
                == 1;
    }

    int page(Connection connection, ByteString start, int rows) throws IOException {
        return sizeOf(connection, query().setStart(start).setMaxResults(rows));
    }

    long count(Connection connection) throws IOException {
        return connection.query(query().setCount(true).build()).getCount();
    }

    private static int sizeOf(Connection connection, DtQueryReq.Builder query) throws IOException {
        DtValue value = connection.query(query.build()).getValue();
        return value.getSetValueCount() + value.getMapValueCount();
    }

    private DtUpdateReq.Builder update(DtOp.Builder op) {
        return DtUpdateReq.newBuilder()
                .setType(type())
                .setBucket(BUCKET)
                .setKey(ByteString.copyFromUtf8(key))
                .setOp(op);
    }

    private DtQueryReq.Builder query() {
        return DtQueryReq.newBuilder().setType(type()).setBucket(BUCKET).setKey(ByteString.copyFromUtf8(key));
    }

    private ByteString type() {
        return ByteString.copyFromUtf8(isMap ? "maps" : "sets");
    }

    private static MapField field(ByteString name) {
        return MapField.newBuilder()
                .setName(name)
                .setType(MapField.MapFieldType.COUNTER)
                .build();
    }
}
