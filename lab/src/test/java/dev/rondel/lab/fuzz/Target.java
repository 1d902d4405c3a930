package dev.rondel.lab.fuzz;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Some decoders, behind one way of reading an input. */
public interface Target {
    /** Sound inputs, made by the product's own encoders. */
    List<Bytes> seeds() throws IOException;

    /** Says whether the input was taken, or else refused as its decoder declares. Anything thrown is a finding. */
    boolean accepts(Bytes input) throws IOException;

    /** A file is refused by an exception that names it. Any other is thrown on. */
    static boolean refused(Path file, IOException cause) throws IOException {
        if (!String.valueOf(cause.getMessage()).contains(file.toString())) throw cause;
        return false;
    }

    /** What one input may allocate, beyond a share that grows with its length. */
    default long allowanceBytes() {
        return 4 << 20;
    }
}
