package dev.rondel.lab.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.ObjectMapper;

/** The latest result of each job on each store, kept in a JSON file for each store. */
final class Results {
    /**
     * One start of one store.
     *
     * @param run when the command began, and its settings
     * @param compilerShare in the last round of the warm-up
     */
    record Session(String run, String version, long warmUpSeconds, double compilerShare) {}

    /**
     * @param top in a closed loop
     * @param alone with one request in flight
     * @param steady at the arrival rate that all stores get
     * @param atPeerRate Rondel's, at the faster peer's top rate
     */
    record Result(
            Session session,
            Figures top,
            Figures alone,
            Figures steady,
            @Nullable Figures atPeerRate,
            List<String> problems) {}

    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path directory;
    private final Map<Store, Map<Job, Result>> byStore = new EnumMap<>(Store.class);

    Results(Path directory) throws IOException {
        this.directory = Files.createDirectories(directory);
        for (Store store : Store.values()) {
            if (Files.exists(file(store)))
                of(store).putAll(JSON.readValue(file(store).toFile(), new TypeReference<Map<Job, Result>>() {}));
        }
    }

    void save(Store store, Job job, Result result) throws IOException {
        of(store).put(job, result);
        Path draft = directory.resolve("draft");
        JSON.writerWithDefaultPrettyPrinter().writeValue(draft.toFile(), of(store));
        Files.move(draft, file(store), StandardCopyOption.ATOMIC_MOVE);
    }

    Optional<Result> get(Store store, Job job) {
        return Optional.ofNullable(of(store).get(job));
    }

    /** The peer with the higher throughput at this job. */
    Optional<Store> fasterPeer(Job job) {
        return Stream.of(Store.values())
                .filter(store -> store != Store.RONDEL && get(store, job).isPresent())
                .max(Comparator.comparingDouble(
                        store -> get(store, job).orElseThrow().top().perSecond()));
    }

    Optional<Result> ofFasterPeer(Job job) {
        return fasterPeer(job).flatMap(peer -> get(peer, job));
    }

    private Map<Job, Result> of(Store store) {
        return byStore.computeIfAbsent(store, absent -> new EnumMap<>(Job.class));
    }

    private Path file(Store store) {
        return directory.resolve(store + ".json");
    }
}
