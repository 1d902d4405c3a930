package dev.rondel.lab.compare;

import dev.rondel.tools.bench.Pace;
import java.time.Duration;
import java.util.List;
import org.HdrHistogram.Histogram;

/** What was measured of one or more stretches of the same load. */
record Sample(
        Pace pace, Duration elapsed, Histogram latencyMicros, long cpuMicros, long compilerMicros, long privateBytes) {
    static Sample sum(List<Sample> samples) {
        return samples.stream().reduce(Sample::plus).orElseThrow();
    }

    Sample plus(Sample later) {
        Histogram both = latencyMicros.copy();
        both.add(later.latencyMicros);
        return new Sample(
                pace,
                elapsed.plus(later.elapsed),
                both,
                cpuMicros + later.cpuMicros,
                compilerMicros + later.compilerMicros,
                Math.max(privateBytes, later.privateBytes));
    }

    Figures figures() {
        double seconds = elapsed.toNanos() / 1e9;
        double operations = (double) latencyMicros.getTotalCount();
        return new Figures(
                seconds,
                pace.perSecond(),
                operations / seconds,
                latencyMicros.getValueAtPercentile(50) / 1e3,
                latencyMicros.getValueAtPercentile(99) / 1e3,
                cpuMicros / operations,
                (double) compilerMicros / Math.max(1, cpuMicros),
                privateBytes / 1e6);
    }
}
