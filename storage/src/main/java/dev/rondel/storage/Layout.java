package dev.rondel.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The names of a store's files. */
record Layout(Path root) {
    private static final String SEGMENT_NAME = "[0-9]{10}\\.log";

    Path lock() {
        return root.resolve("lock");
    }

    Path manifest() {
        return root.resolve("manifest");
    }

    Path keys() {
        return root.resolve("keys");
    }

    Path unnotedDamage() {
        return root.resolve("unnoted-damage");
    }

    Path rows() {
        return root.resolve("rows");
    }

    Path log() {
        return root.resolve("log");
    }

    Path spare() {
        return log().resolve("spare");
    }

    Path worn() {
        return log().resolve("worn");
    }

    Path segment(int id) {
        return log().resolve(String.format(Locale.ROOT, "%010d.log", id));
    }

    Path hints(int id) {
        return log().resolve(String.format(Locale.ROOT, "%010d.hint", id));
    }

    List<Integer> segmentIds() throws IOException {
        return Disk.list(log()).stream()
                .map(file -> file.getFileName().toString())
                .filter(name -> name.matches(SEGMENT_NAME))
                .map(name -> Integer.parseInt(name, 0, 10, 10))
                .sorted()
                .toList();
    }

    /** Keeps a damaged file or directory for salvage, since it may hold the only copy of something. */
    Path setAside(Path damaged) throws IOException {
        Path kept = Files.createTempDirectory(Files.createDirectories(root.resolve("damaged")), "")
                .resolve(damaged.getFileName());
        Disk.rename(damaged, kept);
        Disk.syncName(damaged);
        return kept;
    }
}
