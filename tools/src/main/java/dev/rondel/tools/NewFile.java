package dev.rondel.tools;

import static java.util.Objects.requireNonNull;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes a file that must be new, is readable by its owner only, and appears once it is whole. */
public final class NewFile {
    /** Gives the file its content. */
    public interface Filling {
        void fill(OutputStream out) throws IOException, InterruptedException;
    }

    private NewFile() {}

    public static void write(Path file, Filling filling) throws IOException, InterruptedException {
        if (Files.exists(file)) throw CommandFailure.mistake(file + " exists already; name a new file");
        Path directory = requireNonNull(file.toAbsolutePath().getParent());
        if (!Files.isDirectory(directory)) throw CommandFailure.mistake("there is no directory " + directory);
        Path partial = Files.createTempFile(directory, file.getFileName() + ".", ".partial");
        partial.toFile().deleteOnExit();
        try {
            try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
                filling.fill(out);
                out.getFD().sync();
            }
            Files.move(partial, file);
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
