package dev.rondel.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A file that holds the space which a node needs to start, in case something else takes all the rest. */
final class Ballast {
    private static final long START_BYTES = 16 << 20;

    private Ballast() {}

    static Path path(Layout layout) {
        return layout.log().resolve("ballast");
    }

    static int bytes(int segmentBytes) {
        return segmentBytes / 8;
    }

    static void dropIfNeeded(Layout layout, Disk disk) throws IOException {
        for (Path file : List.of(layout.worn(), layout.spare(), path(layout))) {
            if (disk.freeBytes(layout.root()) < START_BYTES) Files.deleteIfExists(file);
        }
    }
}
