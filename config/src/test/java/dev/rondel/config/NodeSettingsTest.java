package dev.rondel.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeSettingsTest {
    private static final Path SAMPLES = Path.of("samples");

    @TempDir
    Path dir;

    private NodeSettings load(String file, String... assignments) throws IOException {
        Files.writeString(dir.resolve("rondel.conf"), file);
        return NodeSettings.load(dir, List.of(assignments));
    }

    @Test
    void noFileMeansLoopbackAndFsync() {
        NodeSettings settings = NodeSettings.load(dir, List.of());
        assertThat(settings.pbListener()).isEqualTo(new Endpoint("127.0.0.1", 8087));
        assertThat(settings.httpListener()).isEqualTo(new Endpoint("127.0.0.1", 8098));
        assertThat(settings.sync()).isEqualTo(NodeSettings.Sync.ALWAYS);
        assertThat(settings.maxObjectBytes()).isEqualTo(50 * 1024 * 1024);
    }

    @Test
    void theSampleShowsEverySettingAtItsDefault() {
        var sample = SettingsSource.layered(SAMPLES.resolve("rondel.conf"), List.of());
        for (Setting setting : Setting.values()) {
            assertThat(sample.getString(setting.key)).isEqualTo(setting.fallback);
        }
        assertThat(NodeSettings.load(SAMPLES, List.of()).defaultType()).isEqualTo(PropOverrides.NONE);
    }

    @Test
    void theSampleTypesCanBeIncluded() throws IOException {
        Files.copy(SAMPLES.resolve("bucket-types.conf"), dir.resolve("bucket-types.conf"));
        var types = load("include required(\"bucket-types.conf\")").bucketTypes();
        assertThat(types).hasSize(7).containsEntry(Bytes.utf8("documents"), PropOverrides.NONE);
        assertThat(types.get(Bytes.utf8("visitors")).toMap()).isEqualTo(Map.of("datatype", "hll", "hll_precision", 12));
    }

    @Test
    void assignmentsNeedNoQuotesAndTheLastWins() throws IOException {
        NodeSettings settings = load(
                "ring_size = 16\ntransfer_limit = 5\nbuckets.default.n_val = 2",
                "ring_size=32",
                "ring_size=8",
                "nodename=a@10.0.0.1:9000",
                "storage.sync_interval=200 ms",
                "storage.segment_size=1MB",
                "buckets.default.r=one",
                "bucket_types.carts={datatype=map}");
        assertThat(settings.ringSize()).isEqualTo(8);
        assertThat(settings.transferLimit()).isEqualTo(5);
        assertThat(settings.<String>nodeName(name -> name)).isEqualTo("a@10.0.0.1:9000");
        assertThat(settings.syncInterval()).isEqualTo(Duration.ofMillis(200));
        assertThat(settings.segmentBytes()).isEqualTo(1 << 20);
        assertThat(settings.defaultType().toMap()).isEqualTo(Map.of("n_val", 2, "r", "one"));
        assertThat(settings.bucketTypes()).containsOnlyKeys(Bytes.utf8("carts"));
    }

    @Test
    void aFileSavedOnWindowsReadsAlike() throws IOException {
        NodeSettings settings = load("\uFEFFstorage.sync = Interval\r\n\r\nanti_entropy = OFF\r\n");
        assertThat(settings.sync()).isEqualTo(NodeSettings.Sync.INTERVAL);
        assertThat(settings.antiEntropy()).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ringsize = 64                     | ringsize is not a setting; did you mean ring_size?
            storage { snyc = always }         | storage.snyc is not a setting; did you mean storage.sync?
            listener.http = "0.0.0.0:80"      | did you mean listener.http.internal?
            bucket-types { a { n_val = 1 } }  | bucket-types is not a setting; did you mean bucket_types?
            ring_size = 100                   | ring_size cannot be '100': use 8, 16, 32, 64, 128, 256, 512 or 1024
            storage.sync = never              | use always or interval
            storage.sync = null               | use always or interval
            storage.sync_interval = soon      | use a time from 1ms to 1h
            storage.segment_size = 1023KB     | use a size from 1MB to 1GB
            object.size.maximum = 9999999999G | use a size from 1 byte to 1GB
            listener.http.internal = 8098     | use "HOST:PORT"
            buckets.default.nval = 2          | buckets.default.nval is not a property; did you mean n_val?
            buckets.default.datatype = set    | can only be set when a bucket type is created
            bucket_types.s.datatype = sets    | bucket_types.s.datatype cannot be 'sets'
            bucket_types.s = set              | bucket_types.s must be a block
            bucket_types.any {}               | 'any' is reserved
            """)
    void aWrongSettingIsRefusedWithItsPlace(String line, String message) {
        assertThatThrownBy(() -> load("# first\n" + line))
                .isInstanceOf(InvalidSettingsException.class)
                .hasMessageStartingWith(dir.resolve("rondel.conf") + ":2: ")
                .hasMessageContaining(message);
    }

    @Test
    void allMistakesAreNamedAtOnce() {
        assertThatThrownBy(() -> load("bucket_types.a {\n  r = 1\n  w = 0\n}", "transfer_limit=0"))
                .hasMessageContaining("rondel.conf:3: bucket_types.a.w cannot be '0'")
                .hasMessageContaining("--set transfer_limit=0: transfer_limit cannot be '0'");
    }

    @Test
    void brokenSyntaxNamesItsLine() {
        assertThatThrownBy(() -> load("\nnodename = a@b"))
                .hasMessageContaining("rondel.conf: 2")
                .hasMessageContaining("double quotes");
        assertThatThrownBy(() -> NodeSettings.of("ring_size")).hasMessage("--set ring_size: write KEY=VALUE");
    }
}
