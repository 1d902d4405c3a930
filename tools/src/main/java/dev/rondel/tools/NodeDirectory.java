package dev.rondel.tools;

import dev.rondel.config.NodeSettings;
import dev.rondel.config.SettingsSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The files that the commands keep in a node's directory. */
record NodeDirectory(Path path) {
    Path settingsFile() {
        return path.resolve(NodeSettings.FILE);
    }

    Path pidFile() {
        return path.resolve("rondel.pid");
    }

    /** Made to ask {@code dev} to start the node once it is not running; {@code dev} then removes it. */
    Path restartRequest() {
        return path.resolve("restart-request");
    }

    /** The running node. A node that is killed leaves its file, and a later process may be given its id. */
    Optional<ProcessHandle> process() throws IOException {
        try {
            String pid = Files.readString(pidFile()).strip();
            Instant written = Files.getLastModifiedTime(pidFile()).toInstant();
            if (!pid.matches("\\d{1,18}")) return Optional.empty();
            return ProcessHandle.of(Long.parseLong(pid)).filter(process -> isNode(process.info(), written));
        } catch (NoSuchFileException stopped) {
            return Optional.empty();
        }
    }

    private static boolean isNode(ProcessHandle.Info process, Instant pidWritten) {
        return process.commandLine().orElse("").contains("rondel.jar start")
                && process.startInstant().filter(pidWritten::isAfter).isPresent();
    }

    Path logDirectory() {
        return path.resolve("log");
    }

    void create() throws IOException {
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw CommandFailure.mistake(path + " is not a directory");
        }
        Files.createDirectories(logDirectory());
    }

    /** Writes {@code KEY=VALUE} assignments into the settings file, and keeps the rest of it. */
    void save(List<String> assignments) throws IOException {
        if (assignments.isEmpty()) return;
        create();
        List<String> lines = new ArrayList<>();
        if (Files.exists(settingsFile())) lines.addAll(Files.readAllLines(settingsFile()));
        for (String assignment : assignments) {
            String line = SettingsSource.asLine(assignment);
            String key = line.substring(0, line.indexOf('=') + 1);
            // The last line for a key wins. Blocks merge, so an earlier block stays.
            lines.removeIf(old -> old.equals(line) || (old.startsWith(key) && !old.contains("{")));
            lines.add(line);
        }
        Path draft = Files.write(path.resolve(NodeSettings.FILE + ".new"), lines);
        Files.move(draft, settingsFile(), StandardCopyOption.ATOMIC_MOVE);
    }
}
