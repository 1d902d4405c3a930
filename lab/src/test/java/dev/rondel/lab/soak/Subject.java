package dev.rondel.lab.soak;

import dev.rondel.client.Bucket;
import dev.rondel.client.RondelClient;
import dev.rondel.pb.Quorums;
import java.util.random.RandomGenerator;

/** One key that many clients work on at once. Its calls throw a {@link Violation}, or the client's own failure. */
abstract class Subject {
    private static final int MAJORITY = 2;

    private final String type;
    final String key;

    Subject(String type, String key) {
        this.type = type;
        this.key = key;
    }

    /** One client's turn. A strict one needs a majority of the primaries, and any other has the default quorums. */
    final void step(RondelClient client, RandomGenerator random) {
        boolean isStrict = random.nextBoolean();
        Bucket bucket = bucket(client);
        step(isStrict ? bucket.with(options -> options.pr(MAJORITY).pw(MAJORITY)) : bucket, isStrict, random);
    }

    /** Reads every primary. The cluster must have settled, with no client at work. */
    final void audit(RondelClient client) {
        audit(bucket(client).with(options -> options.r(Quorums.ALL).pr(Quorums.ALL)));
    }

    abstract void step(Bucket bucket, boolean isStrict, RandomGenerator random);

    abstract void audit(Bucket bucket);

    @Override
    public final String toString() {
        return type + "/" + key;
    }

    private Bucket bucket(RondelClient client) {
        return client.bucket(type, "soak");
    }
}
