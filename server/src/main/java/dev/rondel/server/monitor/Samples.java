package dev.rondel.server.monitor;

import dev.rondel.ring.Backlog;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.Member;
import dev.rondel.storage.StoreStatistics;
import dev.rondel.vnode.local.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns Riak's statistics and the node's state into samples, with Prometheus's names, labels and units. */
final class Samples {
    private static final Pattern REQUESTS = Pattern.compile("node_(get|put)s(?:_(counter|g?set|hll|map))?_total");
    private static final Pattern SPREAD =
            Pattern.compile("node_(get|put)_fsm_(time|objsize|siblings)_(mean|median|95|99|100)");
    private static final Map<String, String> QUANTILES =
            Map.of("median", "0.5", "95", "0.95", "99", "0.99", "100", "1");

    private Samples() {}

    static List<Sample> of(Map<String, Object> stats, Site site, boolean isReady) {
        List<Sample> samples = new ArrayList<>();
        stats.forEach((name, value) -> {
            // The counts for the last minute are left out, as Prometheus works out rates from the totals.
            if (value instanceof Long number && !stats.containsKey(name + Sample.TOTAL)) add(samples, name, number);
        });
        Cluster cluster = site.cluster();
        for (Member member : cluster.state().members()) {
            String node = member.node().toString();
            samples.add(Sample.of("member_reachable", cluster.isReachable(member.node()), "member", node));
            samples.add(Sample.of("member_filling", cluster.isFilling(member.node()), "member", node));
        }
        Backlog backlog = Objects.requireNonNullElse(cluster.backlogOf(cluster.self()), Backlog.NONE);
        samples.add(Sample.of("handoff_targets", backlog.hinted(), "type", "hinted"));
        samples.add(Sample.of("handoff_targets", backlog.ownership(), "type", "ownership"));
        samples.add(Sample.of("ring_changing", cluster.state().nextRing() != null));
        samples.add(Sample.of("ready", isReady));
        samples.add(Sample.of("storage_backlog_bytes", (double) site.store().backlogBytes()));
        return samples;
    }

    static List<Sample> of(StoreStatistics store) {
        return List.of(
                Sample.of("storage_disk_bytes", (double) store.diskBytes()),
                Sample.of("storage_log_bytes", (double) store.logBytes()),
                Sample.of("storage_live_bytes", (double) store.liveBytes()),
                Sample.of("storage_appended_bytes_total", (double) store.bytesAppended()),
                Sample.of("storage_fsyncs_total", (double) store.fsyncs()),
                Sample.of("storage_damage_total", (double) store.damageCount()));
    }

    private static void add(List<Sample> samples, String name, double value) {
        Matcher requests = REQUESTS.matcher(name);
        Matcher spread = SPREAD.matcher(name);
        if (requests.matches()) {
            String kind = Objects.requireNonNullElse(requests.group(2), "object");
            samples.add(Sample.of("requests_total", value, "op", requests.group(1), "kind", kind));
        } else if (!spread.matches()) {
            samples.add(Sample.of(name, value));
        } else if (QUANTILES.containsKey(spread.group(3))) {
            String quantile = QUANTILES.get(spread.group(3));
            samples.add(
                    switch (spread.group(2)) {
                        case "time" ->
                            Sample.of("request_seconds", value / 1e6, "op", spread.group(1), "quantile", quantile);
                        case "objsize" -> Sample.of("object_bytes", value, "quantile", quantile);
                        default -> Sample.of("object_siblings", value, "quantile", quantile);
                    });
        }
    }
}
