package dev.rondel.lab.compare;

import static dev.rondel.lab.ycsb.YcsbWorkload.FIELDS;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BoundStatementBuilder;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.google.protobuf.ByteString;
import dev.rondel.lab.ycsb.RecordStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A table with a column for each field. A scan goes in the order of the keys' hashes, as Cassandra has no other. */
final class CassandraRecords implements RecordStore {
    private final CqlSession session;
    private final PreparedStatement read;
    private final PreparedStatement scan;
    private final PreparedStatement write;

    CassandraRecords(CqlSession session, String table) {
        this.session = session;
        String columns = String.join(", ", FIELDS) + ", k";
        read = session.prepare("SELECT %s FROM %s WHERE k = ?".formatted(columns, table));
        scan = session.prepare("SELECT %s FROM %s WHERE token(k) >= token(?) LIMIT ?".formatted(columns, table));
        write = session.prepare(
                "INSERT INTO %s (%s) VALUES (%s?)".formatted(table, columns, "?, ".repeat(FIELDS.size())));
    }

    static String schema(String table) {
        return "CREATE TABLE %s (k text PRIMARY KEY, %s blob)".formatted(table, String.join(" blob, ", FIELDS));
    }

    @Override
    public Row read(String key) {
        return rows(session.execute(read.bind(key))).stream().findAny().orElse(new Row(key, Map.of()));
    }

    @Override
    public List<Row> scan(String start, int count) {
        return rows(session.execute(scan.bind(start, count)));
    }

    /** A column that is left unbound is not written. */
    @Override
    public void update(Row change) {
        BoundStatementBuilder statement = write.boundStatementBuilder().setString("k", change.key());
        for (var field : change.fields().entrySet())
            statement = statement.setByteBuffer(field.getKey(), field.getValue().asReadOnlyByteBuffer());
        session.execute(statement.build());
    }

    private static List<Row> rows(ResultSet result) {
        return result.map(found -> {
                    Map<String, ByteString> fields = new HashMap<>();
                    for (int i = 0; i < FIELDS.size(); i++) {
                        if (!found.isNull(i)) fields.put(FIELDS.get(i), CassandraStore.bytes(found, i));
                    }
                    return new Row(requireNonNull(found.getString(FIELDS.size())), fields);
                })
                .all();
    }
}
