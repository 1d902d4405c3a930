package dev.rondel.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a second store out of a directory. The operating system lifts the lock when the process ends. */
final class DirectoryLock {
    /** Closing any channel to a file drops the process's lock on it, so this process must not even try twice. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private DirectoryLock() {}

    static Closeable acquire(Layout layout) throws IOException {
        Path root = layout.root().toRealPath();
        if (!HELD.add(root)) throw inUse(root);
        try {
            FileChannel file = FileChannel.open(layout.lock(), CREATE, WRITE);
            if (file.tryLock() == null) {
                file.close();
                throw inUse(root);
            }
            return () -> {
                try (file) {
                    HELD.remove(root);
                }
            };
        } catch (IOException e) {
            HELD.remove(root);
            throw e;
        }
    }

    private static IOException inUse(Path root) {
        return new IOException(root + " is in use by another running node; stop that node or choose another directory");
    }
}
