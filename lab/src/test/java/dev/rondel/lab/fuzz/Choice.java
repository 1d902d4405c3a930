package dev.rondel.lab.fuzz;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Several targets as one: an input's first byte picks which reads the rest. */
record Choice(List<? extends Target> targets) implements Target {
    @Override
    public List<Bytes> seeds() throws IOException {
        List<Bytes> seeds = new ArrayList<>();
        for (int i = 0; i < targets.size(); i++) {
            List<Bytes> own = targets.get(i).seeds();
            if (own.isEmpty()) throw new AssertionError(targets.get(i) + " has no seeds");
            for (Bytes seed : own) seeds.add(Bytes.EMPTY.append(i).concat(seed));
        }
        return seeds;
    }

    @Override
    public boolean accepts(Bytes input) throws IOException {
        return !input.isEmpty()
                && input.at(0) < targets.size()
                && targets.get(input.at(0)).accepts(input.from(1));
    }

    @Override
    public long allowanceBytes() {
        return targets.stream().mapToLong(Target::allowanceBytes).max().orElseThrow();
    }
}
