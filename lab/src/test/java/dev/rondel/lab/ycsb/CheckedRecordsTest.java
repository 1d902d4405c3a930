package dev.rondel.lab.ycsb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.rondel.lab.ycsb.RecordStore.Row;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class CheckedRecordsTest {
    private final TreeMap<String, Map<String, ByteString>> stored = new TreeMap<>();
    private final RecordStore records = new CheckedRecords(new RecordStore() {
        @Override
        public Row read(String key) {
            return new Row(key, stored.getOrDefault(key, Map.of()));
        }

        @Override
        public List<Row> scan(String start, int count) {
            return stored.tailMap(start).keySet().stream().map(this::read).toList();
        }

        @Override
        public void update(Row change) {
            stored.put(change.key(), change.fields());
        }
    });

    @Test
    void namesEachKindOfWrongAnswer() {
        records.insert(new Row(
                "b", YcsbWorkload.FIELDS.stream().collect(Collectors.toMap(name -> name, ByteString::copyFromUtf8))));
        assertThat(records.scan("b", 1)).containsExactly(records.read("b"));

        assertThatThrownBy(() -> records.read("a")).hasMessageContaining("absent");
        assertThatThrownBy(() -> records.scan("a", 1)).hasMessageContaining("did not begin");
        stored.put("c", stored.get("b"));
        assertThatThrownBy(() -> records.read("c")).hasMessageContaining("never written");
        assertThatThrownBy(() -> records.scan("b", 1)).hasMessageContaining("more records");
    }
}
