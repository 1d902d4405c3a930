package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.ycsb.RondelBinding;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.Vector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;
import site.ycsb.StringByteIterator;

@ExtendWith(SharedCluster.class)
@SuppressWarnings("JdkObsolete") // YCSB scans into a Vector.
class YcsbIT {
    private final String table = UUID.randomUUID().toString();

    @Test
    void theBindingStoresUpdatesScansAndDeletesRecords(Cluster cluster) throws DBException {
        DB db = new RondelBinding();
        db.getProperties().setProperty("rondel.nodes", cluster.pbEndpoints());
        db.init();
        try {
            for (String key : Set.of("a", "b", "c", "d"))
                assertThat(db.insert(table, key, fields(Map.of("name", key, "age", "1"))))
                        .isEqualTo(Status.OK);
            assertThat(db.update(table, "b", fields(Map.of("age", "2")))).isEqualTo(Status.OK);

            Map<String, ByteIterator> read = new HashMap<>();
            assertThat(db.read(table, "b", null, read)).isEqualTo(Status.OK);
            assertThat(StringByteIterator.getStringMap(read)).isEqualTo(Map.of("name", "b", "age", "2"));
            Patience.await("the replica that is scanned to have the keys").untilAsserted(() -> {
                Vector<HashMap<String, ByteIterator>> rows = new Vector<>();
                assertThat(db.scan(table, "b", 2, Set.of("name"), rows)).isEqualTo(Status.OK);
                assertThat(rows.stream().map(StringByteIterator::getStringMap))
                        .containsExactly(Map.of("name", "b"), Map.of("name", "c"));
            });

            assertThat(db.delete(table, "b")).isEqualTo(Status.OK);
            assertThat(db.read(table, "b", null, new HashMap<>())).isEqualTo(Status.NOT_FOUND);
        } finally {
            db.cleanup();
        }
    }

    private static Map<String, ByteIterator> fields(Map<String, String> values) {
        return StringByteIterator.getByteIteratorMap(values);
    }
}
