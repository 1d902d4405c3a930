package dev.rondel.lab.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Each target of {@code lab/fuzz} on its seeds, and on a few blind mutations of them. */
class FuzzTest {
    private static final int MUTATIONS = 300;

    @ParameterizedTest
    @FieldSource("dev.rondel.lab.fuzz.Fuzz#NAMES")
    void seedsAreTakenAndMutationsAreTakenOrRefused(String name, @TempDir Path scratch) throws IOException {
        Target target = Fuzz.target(name, scratch);
        List<Bytes> seeds = target.seeds();
        int taken = 0;
        for (Bytes seed : seeds) if (run(target, seed)) taken++;
        // Some requests are wrong on purpose, or undo what a later one needs.
        assertThat(taken).as("of %d seeds", seeds.size()).isGreaterThan(seeds.size() / 2);

        SplittableRandom random = new SplittableRandom(0);
        int refused = 0;
        for (int i = 0; i < MUTATIONS; i++)
            if (!run(target, mutated(seeds.get(random.nextInt(seeds.size())), random))) refused++;
        assertThat(refused).isPositive();
    }

    private static boolean run(Target target, Bytes input) {
        try {
            return Fuzz.run(target, input);
        } catch (IOException | RuntimeException | AssertionError finding) {
            throw new AssertionError("on " + HexFormat.of().formatHex(input.toArray()), finding);
        }
    }

    private static Bytes mutated(Bytes seed, SplittableRandom random) {
        int at = random.nextInt(seed.length());
        Bytes head = seed.slice(0, at);
        return switch (random.nextInt(4)) {
            case 0 -> head;
            case 1 -> head.concat(Bytes.wrap(new byte[] {-1, -1, -1, -1, 7})).concat(seed.from(at + 1));
            default -> head.append(random.nextInt(256)).concat(seed.from(at + 1));
        };
    }
}
