package dev.rondel.lab.process;

import static dev.rondel.lab.process.TestBucket.bytes;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.rondel.pb.ErrorReplyException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** A node on a small file system that something else fills to the last byte. It needs the right to mount a tmpfs. */
class FullDiskIT {
    private final TestBucket bucket = new TestBucket();

    @Test
    void aFullDiskRefusesWritesServesReadsAndRecovers() throws Exception {
        try (Cluster cluster = Cluster.unformed("full-disk", 1)) {
            NodeProcess node = cluster.node(1);
            Path settings = node.directory().resolve("rondel.conf");
            String text = Files.readString(settings);
            String mountPoint = node.directory().toString();
            assumeTrue(
                    succeeds("mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", mountPoint), "cannot mount a tmpfs");
            try {
                Files.writeString(settings, text);
                exercise(node, node.directory().resolve("filler"));
            } finally {
                node.kill();
                assertThat(succeeds("umount", "-l", mountPoint)).isTrue();
            }
        }
    }

    private void exercise(NodeProcess node, Path filler) throws IOException {
        node.start();
        for (String type : List.of("plain", "sets")) {
            String props = type.equals("sets") ? "\"datatype\":\"set\",\"composition\":\"reference\"" : "";
            node.ask("bucket-type", "create", type, "{\"props\":{" + props + "}}");
            node.ask("bucket-type", "activate", type);
        }
        for (Runnable stop : List.<Runnable>of(node::kill, node::stop)) {
            String key = UUID.randomUUID().toString();
            bucket.put(node, key, "kept");
            bucket.add(node, "member");

            fill(filler);
            Patience.await("a refusal").until(() -> refusalOfAWrite(node).contains("the disk is full"));
            assertThat(bucket.values(node, key)).containsExactly("kept");

            stop.run();
            fill(filler);
            node.start();
            assertThat(refusalOfAWrite(node)).contains("the disk is full");
            assertThat(bucket.values(node, key)).containsExactly("kept");
            assertThat(TestBucket.fetch(node, bucket.fetchRequest("sets"))
                            .getValue()
                            .getSetValueList())
                    .containsExactly(bytes("member"));

            Files.delete(filler);
            Patience.await("a write").until(() -> refusalOfAWrite(node).isEmpty());
            Patience.await("new ballast")
                    .until(() -> Files.exists(node.directory().resolve("data/log/ballast")));
        }
        flushOntoAFullDisk(node, filler);
        assertThat(node.ask("status").getText()).contains("storage_damage : 0");
    }

    /** RocksDB takes no writes after a flush has failed, until it has seen space again. */
    private void flushOntoAFullDisk(NodeProcess node, Path filler) throws IOException {
        bucket.add(node, "unflushed");
        Patience.await("a spare").until(() -> Files.exists(node.directory().resolve("data/log/spare")));
        fill(filler);
        assertThat(node.ask("compact").getText()).contains("compaction failed");
        Files.delete(filler);
        Patience.await("a compaction").until(() -> node.ask("compact").getOk());
        bucket.add(node, "later");
        assertThat(TestBucket.fetch(node, bucket.fetchRequest("sets"))
                        .getValue()
                        .getSetValueList())
                .containsExactly(bytes("later"), bytes("member"), bytes("unflushed"));
    }

    private String refusalOfAWrite(NodeProcess node) throws IOException {
        try {
            TestBucket.put(
                    node,
                    bucket.putRequest(UUID.randomUUID().toString(), bytes("x")).setTimeout(2000));
            return "";
        } catch (ErrorReplyException refusal) {
            return String.valueOf(refusal.getMessage());
        }
    }

    private static void fill(Path filler) {
        assertThatThrownBy(() -> {
                    try (OutputStream out = Files.newOutputStream(filler, CREATE, APPEND)) {
                        byte[] block = new byte[1 << 20];
                        while (true) out.write(block);
                    }
                })
                .isInstanceOf(IOException.class);
    }

    private static boolean succeeds(String... command) throws InterruptedException {
        try {
            return new ProcessBuilder(command).start().waitFor() == 0;
        } catch (IOException missing) {
            return false;
        }
    }
}
