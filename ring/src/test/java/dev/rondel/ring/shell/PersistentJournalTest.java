package dev.rondel.ring.shell;

import static dev.rondel.ring.shell.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Journal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PersistentJournalTest {
    @TempDir
    Path directory;

    @Test
    void eventsAreAcknowledgedInOrderOnTheLoopAndRecovered() throws IOException {
        Path file = directory.resolve("metadata/journal");
        List<Bytes> events =
                IntStream.range(0, 300).mapToObj(i -> Bytes.utf8("x".repeat(i))).toList();
        List<Bytes> durable = new ArrayList<>();
        Set<Thread> threads = new HashSet<>();

        try (NettyLoop loop = new NettyLoop()) {
            try (Actors actors = new Actors(loop, file)) {
                Journal journal = new PersistentJournal(actors);
                assertThat(journal.recovered()).isEmpty();
                for (Bytes event : events) {
                    loop.execute(() -> journal.append(event, () -> {
                        durable.add(event);
                        threads.add(Thread.currentThread());
                    }));
                }
                eventually(() -> loop.call(() -> durable.equals(events)).join());
                assertThat(threads)
                        .containsExactly(loop.call(Thread::currentThread).join());
            }
            try (Actors actors = new Actors(loop, file)) {
                assertThat(new PersistentJournal(actors).recovered()).isEqualTo(events);
            }
        }
    }

    @Test
    void aFileThatCannotBeOpenedStopsTheStart() throws IOException {
        Path file = Files.createDirectory(directory.resolve("journal"));

        try (NettyLoop loop = new NettyLoop();
                Actors actors = new Actors(loop, file)) {
            assertThatThrownBy(() -> new PersistentJournal(actors))
                    .hasMessageStartingWith("cannot open the metadata journal: ");
        }
    }
}
