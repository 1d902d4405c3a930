package dev.rondel.server.monitor;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Micrometer's meters: the JVM's, and one for each sample of the latest scrape. */
final class Registry {
    private record Series(String name, List<String> labels) {}

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<Series, Double> values = new HashMap<>();
    private final Map<Series, Meter> meters = new HashMap<>();
    /** Held here, as a meter refers to its source only weakly. */
    private final List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();

    Registry() {
        new JvmMemoryMetrics().bindTo(registry);
        new ProcessorMetrics().bindTo(registry);
        new FileDescriptorMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
        // Micrometer's own binder would miss every collection before the first scrape.
        for (GarbageCollectorMXBean collector : collectors) {
            FunctionCounter.builder("jvm.gc", collector, bean -> bean.getCollectionTime() / 1e3)
                    .baseUnit("seconds")
                    .tag("gc", collector.getName())
                    .register(registry);
        }
    }

    String render(List<Sample> samples) {
        values.clear();
        for (Sample sample : samples) values.put(new Series(sample.name(), sample.labels()), sample.value());
        for (Series series : List.copyOf(meters.keySet())) {
            if (!values.containsKey(series)) registry.remove(requireNonNull(meters.remove(series)));
        }
        for (Series series : values.keySet()) meters.computeIfAbsent(series, this::register);
        return registry.scrape();
    }

    private Meter register(Series series) {
        String name = "rondel_" + series.name();
        String[] tags = series.labels().toArray(String[]::new);
        ToDoubleFunction<Map<Series, Double>> read = latest -> latest.getOrDefault(series, Double.NaN);
        return name.endsWith(Sample.TOTAL)
                ? FunctionCounter.builder(name, values, read).tags(tags).register(registry)
                : Gauge.builder(name, values, read).tags(tags).register(registry);
    }
}
