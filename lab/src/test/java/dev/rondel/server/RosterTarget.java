package dev.rondel.server;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.fuzz.Target;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Roster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The file {@code members} of a node's directory, whose reader is private to this package. */
public record RosterTarget(Path directory) implements Target {
    public static Roster read(Path directory) throws IOException {
        try (RosterFile file = new RosterFile(directory)) {
            return file.read();
        }
    }

    @Override
    public List<Bytes> seeds() throws IOException {
        try (RosterFile file = new RosterFile(directory)) {
            file.write(new Roster(-1, List.of(NodeId.parse("a@sim"), NodeId.parse("b@[::1]:1"))));
        }
        return List.of(Bytes.wrap(Files.readAllBytes(directory.resolve("members"))));
    }

    @Override
    public boolean accepts(Bytes input) throws IOException {
        Path file = Files.write(directory.resolve("members"), input.toArray());
        try {
            return !read(directory).members().isEmpty();
        } catch (IOException refused) {
            return Target.refused(file, refused);
        }
    }
}
