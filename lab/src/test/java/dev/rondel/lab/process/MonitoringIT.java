package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.ObjectMapper;

@ExtendWith(SharedCluster.class)
class MonitoringIT {
    private static final Pattern SELECTOR = Pattern.compile("(\\w+)\\{([^}]*)}");
    private static final Pattern MATCHER = Pattern.compile("(\\w+)=~?\"([^\"]*)\"");
    private static final Pattern GROUPING = Pattern.compile("by \\(([^)]*)\\)");
    private static final Pattern NAME = Pattern.compile("\\b(rondel|jvm|process)_\\w+");

    @Test
    void metricsCountWhatTheNodeServes(Cluster cluster) throws Exception {
        Web web = new Web(cluster.node(1));
        String increments = "rondel_requests_total{kind=\"counter\",op=\"put\"}";
        double before = valueOf(web, increments);
        double failedBefore = valueOf(web, "rondel_requests_failed_total");
        TestBucket bucket = new TestBucket();
        for (int i = 0; i < 7; i++) bucket.increment(web.node(), 1);
        assertThat(web.get("/types/plain/buckets/b/keys/absent").statusCode()).isEqualTo(404);

        assertThat(valueOf(web, increments)).isEqualTo(before + 7);
        assertThat(valueOf(web, "rondel_requests_failed_total")).isEqualTo(failedBefore);
        assertThat(valueOf(web, "rondel_request_seconds{op=\"put\",quantile=\"0.5\"}"))
                .isStrictlyBetween(0.0, 60.0);
        assertThat(valueOf(web, "rondel_storage_fsyncs_total")).isPositive();
        assertThat(valueOf(web, "rondel_ready")).isEqualTo(1);
        assertThat(web.get("/ready").body()).isEqualTo("ready\n");
        assertThat(web.get("/health").body()).isEqualTo("alive\n");
    }

    @Test
    void everyQueryOfTheDashboardFindsItsSeries(Cluster cluster) throws Exception {
        List<String> series = scrape(new Web(cluster.node(1)));
        List<String> queries = new ObjectMapper()
                .readTree(Checkout.resolve("examples/grafana-dashboard.json").toFile())
                .findValuesAsString("expr");
        assertThat(queries).isNotEmpty();
        for (String query : queries) {
            List<MatchResult> selectors = SELECTOR.matcher(query).results().toList();
            assertThat(selectors).as(query).hasSize((int)
                    NAME.matcher(query).results().count());
            for (MatchResult selector : selectors) {
                Map<String, String> labels = new HashMap<>();
                GROUPING.matcher(query)
                        .results()
                        .flatMap(by -> Stream.of(by.group(1).split(", ")))
                        .forEach(label -> labels.put(label, "[^\"]+"));
                MATCHER.matcher(selector.group(2))
                        .results()
                        .forEach(label -> labels.put(label.group(1), label.group(2)));
                // Prometheus adds this one.
                labels.remove("instance");
                assertThat(series).as(query).anyMatch(line -> isOf(line, selector.group(1), labels));
            }
        }
    }

    @Test
    void theManualNamesOnlyRealMetrics(Cluster cluster) throws Exception {
        List<String> names = scrape(new Web(cluster.node(1))).stream()
                .map(line -> line.replaceFirst("[{ ].*", ""))
                .toList();
        assertThat(NAME.matcher(Files.readString(Checkout.resolve("docs/monitoring.md")))
                        .results()
                        .map(MatchResult::group))
                .isNotEmpty()
                .isSubsetOf(names);
    }

    @Test
    void theConsoleIsServedUnderItsPolicyAndRefusesMistakes(Cluster cluster) throws Exception {
        Web web = new Web(cluster.node(3));
        assertThat(web.get("/console")
                        .headers()
                        .firstValue("Content-Security-Policy")
                        .orElseThrow())
                .startsWith("default-src 'none'")
                .doesNotContain("unsafe");
        assertThat(web.get("/console/..%2FNode.class").statusCode()).isEqualTo(404);
        assertThat(web.get("/console/key?type=plain&bucket=b").body()).contains("the key query parameter must be");
        assertThat(web.get("/console/key?type=none&bucket=b&key=k").body()).contains("no active bucket type");
    }

    private static boolean isOf(String line, String name, Map<String, String> labels) {
        return line.matches(name + "[{ ].*")
                && labels.entrySet().stream()
                        .allMatch(label ->
                                line.matches(".*[{,]%s=\"(%s)\".*".formatted(label.getKey(), label.getValue())));
    }

    private static List<String> scrape(Web web) throws Exception {
        return web.get("/metrics")
                .body()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .toList();
    }

    private static double valueOf(Web web, String series) throws Exception {
        return scrape(web).stream()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findFirst()
                .orElseThrow();
    }
}
