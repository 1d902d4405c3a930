package dev.rondel.storage;

import dev.rondel.crdt.codec.MalformedException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a sealed segment holds, as kept in its hint file.
 *
 * @param length where its records end
 * @param rowsEnd the address after its last record that may change rows, or 0
 */
record Summary(int length, long rowsEnd, List<Hint> hints) {
    static @Nullable Summary read(Layout layout, int segment) throws IOException {
        return CheckedFile.read(layout.hints(segment), in -> {
            Summary summary = new Summary(in.readInt(), in.readLong(), new ArrayList<>());
            Hint.readAll(in, summary.hints::add);
            long end = LogFormat.address(segment, summary.length);
            if (summary.length < CheckedFile.PREAMBLE_BYTES
                    || !summary.hints.stream()
                            .allMatch(hint ->
                                    hint.location() == null || hint.location().endsBy(end)))
                throw new MalformedException("an entry lies outside its segment");
            return summary;
        });
    }

    void write(Path path) throws IOException {
        CheckedFile.write(path, out -> {
            out.writeInt(length);
            out.writeLong(rowsEnd);
            for (Hint hint : hints) hint.write(out);
            Hint.writeEnd(out);
        });
    }

    long markerBytes() {
        return hints.stream()
                .filter(hint -> hint.location() == null)
                .mapToLong(Hint::logBytes)
                .sum();
    }
}
