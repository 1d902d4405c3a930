package dev.rondel.lab.compare;

import dev.rondel.lab.compare.Results.Session;
import dev.rondel.lab.process.Child;
import dev.rondel.tools.bench.Limit;
import dev.rondel.tools.bench.Pace;
import dev.rondel.tools.bench.Workload;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One store in a comparison, with its own driver and workloads. It can be frozen while another is measured. */
final class Entrant implements AutoCloseable {
    /** With more, Cassandra's many threads starve its compilers. */
    private static final int GENTLE_IN_FLIGHT = 2;

    final Store store;
    private final Rig rig;
    private final Contender contender;
    private final Map<Job, Workload> workloads;

    Entrant(Store store, Collection<Job> jobs, int inFlight, int keys, int valueSize) throws IOException {
        this.store = store;
        rig = new Rig(store.title, inFlight);
        contender = store.start(rig.loop());
        workloads = Job.workloads(jobs, contender, keys, valueSize, rig.loop());
    }

    /** On all the workloads in turn, so that none meets code that was compiled without it. Preloading counts too. */
    Session warm(String run, Pace full, Duration slice, double limitSeconds) {
        Instant start = Instant.now();
        boolean gently = store == Store.CASSANDRA;
        Pace first = gently ? Pace.closed(GENTLE_IN_FLIGHT) : full;
        List<Rig.Operation> operations = workloads.values().stream()
                .<Rig.Operation>map(workload -> workload::next)
                .toList();
        List<ProcessHandle> servers = contender.servers();
        for (Workload workload : workloads.values()) rig.preload(workload, first);
        if (gently) rig.warm(servers, operations, first, slice, start.plus(Rig.seconds(0.8 * limitSeconds)));
        double share = rig.warm(servers, operations, full, slice, start.plus(Rig.seconds(limitSeconds)));
        return new Session(
                run, contender.name(), Duration.between(start, Instant.now()).toSeconds(), share);
    }

    boolean does(Job job) {
        return workloads.containsKey(job);
    }

    Sample sample(Job job, Pace pace, Limit limit) {
        return rig.sample(contender.servers(), job.toString(), workload(job)::next, pace, limit);
    }

    Figures report(Job job, Sample sample) {
        return rig.report(job.toString(), sample);
    }

    Figures measure(Job job, Pace pace, Limit limit) {
        return report(job, sample(job, pace, limit));
    }

    List<String> check(Job job) {
        return rig.check(workload(job));
    }

    /** Its background work stops too, and so is paid for in its own turns. */
    void freeze() throws IOException {
        Child.signal("STOP", contender.servers());
    }

    /** Lets the store run again, and loads it, unmeasured, until it is over the pause. */
    void thaw(Job job, Pace pace, Limit stretch) throws IOException {
        Child.signal("CONT", contender.servers());
        rig.settle(job.toString(), workload(job)::next, pace, stretch);
    }

    private Workload workload(Job job) {
        return Objects.requireNonNull(workloads.get(job));
    }

    @Override
    public void close() throws IOException {
        try (rig;
                contender) {
            Child.signal("CONT", contender.servers());
        }
    }
}
