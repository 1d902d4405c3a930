package dev.rondel.lab.soak;

import dev.rondel.client.Bucket;
import dev.rondel.client.UnavailableException;
import java.util.random.RandomGenerator;

final class CounterSubject extends Subject {
    private final Tally tally = new Tally();

    CounterSubject(String type, String key) {
        super(type, key);
    }

    @Override
    void step(Bucket bucket, boolean isStrict, RandomGenerator random) {
        if (random.nextInt(3) == 0) {
            long least = isStrict ? tally.least() : 0;
            tally.check(least, bucket.counter(key).get());
            return;
        }
        tally.sending();
        try {
            bucket.counter(key).increment(1);
        } catch (UnavailableException e) {
            tally.notSent();
            throw e;
        }
        tally.acknowledged(isStrict);
    }

    @Override
    void audit(Bucket bucket) {
        tally.audit(bucket.counter(key).get());
    }
}
