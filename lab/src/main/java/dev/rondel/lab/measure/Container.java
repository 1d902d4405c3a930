package dev.rondel.lab.measure;

import com.google.protobuf.ByteString;
import dev.rondel.pb.Connection;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtQueryReq;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.MapField;
import java.io.IOException;
import java.util.HexFormat;

/** A set whose members, or a map whose counters, are named by numbers in an order unrelated to theirs. */
record Container(boolean isMap, String key, int size) {
    private static final int LOAD_BATCH = 1_000;
    private static final ByteString BUCKET = ByteString.copyFromUtf8("measure");

    static ByteString name(long number) {
        return ByteString.copyFromUtf8(HexFormat.of().toHexDigits(number * 0x9e3779b97f4a7c15L));
    }

    void load(Connection connection) throws IOException {
        for (int from = 0; from < size; from += LOAD_BATCH) add(connection, from, Math.min(size, from + LOAD_BATCH));
        Gauges.require(count(connection) == size, key + " to hold " + size);
    }

    /** Adds the members, or adds 1 to the counters, with these numbers. Gives a context that includes them. */
    ByteString add(Connection connection, long from, long to) throws IOException {
        DtOp.Builder op = DtOp.newBuilder();
        for (long number = from; number < to; number++) {
            if (isMap)
                op.getMapOpBuilder()
                        .addUpdatesBuilder()
                        .setField(field(number))
                        .getCounterOpBuilder()
                        .setIncrement(1);
            else op.getSetOpBuilder().addAdds(name(number));
        }
        return connection.update(update(op).setReturnContext(true).build()).getContext();
    }

    void remove(Connection connection, long number, ByteString context) throws IOException {
        DtOp.Builder op = DtOp.newBuilder();
        if (isMap) op.getMapOpBuilder().addRemoves(field(number));
        else op.getSetOpBuilder().addRemoves(name(number));
        connection.update(update(op).setContext(context).build());
    }

    boolean holds(Connection connection, long number) throws IOException {
        return sizeOf(connection, isMap ? query().addFields(field(number)) : query().addMembers(name(number))) == 1;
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

    private static MapField field(long number) {
        return MapField.newBuilder()
                .setName(name(number))
                .setType(MapField.MapFieldType.COUNTER)
                .build();
    }
}
