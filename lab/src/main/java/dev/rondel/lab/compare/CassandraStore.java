package dev.rondel.lab.compare;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.google.protobuf.ByteString;
import dev.rondel.tools.bench.DataTypeStore;
import dev.rondel.tools.bench.Driver;
import dev.rondel.tools.bench.ObjectStore;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;

/** Keys under one prefix, through prepared statements. A set or a map is a partition, with a row for each entry. */
final class CassandraStore implements ObjectStore, DataTypeStore {
    static final List<String> SCHEMA = List.of(
            "CREATE KEYSPACE bench WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3}",
            // The values are incompressible.
            "CREATE TABLE bench.objects (k blob PRIMARY KEY, v blob) WITH compression = {'enabled': false}",
            "CREATE TABLE bench.counters (k blob PRIMARY KEY, n counter)",
            "CREATE TABLE bench.sets (k blob, m blob, PRIMARY KEY (k, m))",
            "CREATE TABLE bench.maps (k blob, f blob, n counter, PRIMARY KEY (k, f))");

    private final CqlSession session;
    private final Executor loop;
    private final ByteString prefix;
    private final PreparedStatement get;
    private final PreparedStatement put;
    private final PreparedStatement increment;
    private final PreparedStatement count;
    private final PreparedStatement add;
    private final PreparedStatement members;
    private final PreparedStatement incrementField;
    private final PreparedStatement fieldCounts;

    CassandraStore(CqlSession session, Executor loop, String prefix) {
        this.session = session;
        this.loop = loop;
        this.prefix = ByteString.copyFromUtf8(prefix);
        get = session.prepare("SELECT v FROM bench.objects WHERE k = ?");
        put = session.prepare("INSERT INTO bench.objects (k, v) VALUES (?, ?)");
        increment = session.prepare("UPDATE bench.counters SET n = n + 1 WHERE k = ?");
        count = session.prepare("SELECT n FROM bench.counters WHERE k = ?");
        add = session.prepare("INSERT INTO bench.sets (k, m) VALUES (?, ?)");
        members = session.prepare("SELECT m FROM bench.sets WHERE k = ?");
        incrementField = session.prepare("UPDATE bench.maps SET n = n + 1 WHERE k = ? AND f = ?");
        fieldCounts = session.prepare("SELECT f, n FROM bench.maps WHERE k = ?");
    }

    @Override
    public CompletableFuture<Siblings> get(ByteString key) {
        return call(get, key).thenApply(rows -> new Siblings(firstColumn(rows), ByteString.EMPTY));
    }

    @Override
    public CompletableFuture<?> put(ByteString key, ByteString value, ByteString version) {
        return call(put, key, value);
    }

    @Override
    public boolean keepsSiblings() {
        return false;
    }

    @Override
    public CompletableFuture<?> increment(ByteString counter) {
        return call(increment, counter);
    }

    @Override
    public CompletableFuture<Long> count(ByteString counter) {
        return call(count, counter)
                .thenApply(rows -> rows.isEmpty() ? 0 : rows.get(0).getLong(0));
    }

    @Override
    public CompletableFuture<?> add(ByteString set, ByteString member) {
        return call(add, set, member);
    }

    @Override
    public CompletableFuture<List<ByteString>> members(ByteString set) {
        return call(members, set).thenApply(CassandraStore::firstColumn);
    }

    @Override
    public CompletableFuture<?> incrementField(ByteString map, ByteString field) {
        return call(incrementField, map, field);
    }

    @Override
    public CompletableFuture<Map<ByteString, Long>> fieldCounts(ByteString map) {
        return call(fieldCounts, map)
                .thenApply(rows ->
                        rows.stream().collect(Collectors.toMap(row -> bytes(row, 0), row -> row.getLong(1))));
    }

    static ByteString bytes(Row row, int column) {
        return ByteString.copyFrom(Objects.requireNonNull(row.getByteBuffer(column)));
    }

    private static List<ByteString> firstColumn(List<Row> rows) {
        return rows.stream().map(row -> bytes(row, 0)).toList();
    }

    /** The session does not page, so one reply has all the rows. */
    private CompletableFuture<List<Row>> call(PreparedStatement statement, ByteString key, ByteString... more) {
        Object[] values = new Object[1 + more.length];
        values[0] = prefix.concat(key).asReadOnlyByteBuffer();
        for (int i = 0; i < more.length; i++) values[1 + i] = more[i].asReadOnlyByteBuffer();
        return Driver.onto(loop, session.executeAsync(statement.bind(values)))
                .thenApply(reply -> StreamSupport.stream(reply.currentPage().spliterator(), false)
                        .toList());
    }
}
