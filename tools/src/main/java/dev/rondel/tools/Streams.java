package dev.rondel.tools;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A command's standard input and output, as bytes. */
public record Streams(InputStream in, OutputStream out, boolean isTerminal) {
    private static final int FILE_TYPE = 0xf000;
    private static final int CHARACTER_DEVICE = 0x2000;

    /** Not System.out, which hides a failure to write. */
    static Streams standard() {
        return new Streams(System.in, new FileOutputStream(FileDescriptor.out), outputIsTerminal());
    }

    /** System.console() will not do, as it also depends on the input. */
    private static boolean outputIsTerminal() {
        try {
            return ((int) Files.getAttribute(Path.of("/dev/stdout"), "unix:mode") & FILE_TYPE) == CHARACTER_DEVICE;
        } catch (IOException | UnsupportedOperationException e) {
            return false;
        }
    }
}
