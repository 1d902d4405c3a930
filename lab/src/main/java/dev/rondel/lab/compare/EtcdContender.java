package dev.rondel.lab.compare;

import dev.rondel.lab.process.Checkout;
import dev.rondel.lab.process.Child;
import dev.rondel.lab.process.Patience;
import dev.rondel.lab.ycsb.RecordStore;
import dev.rondel.ring.sim.FreePorts;
import dev.rondel.tools.bench.ObjectStore;
import dev.rondel.tools.bench.TransactionalStore;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Three etcd nodes on free loopback ports, with fsync on. */
final class EtcdContender implements Contender {
    /** The longer Raft timers keep a node that is short of CPU from causing elections. */
    private static final String TUNING =
            "--heartbeat-interval=250 --election-timeout=2500 --quota-backend-bytes=8589934592"
                    + " --auto-compaction-mode=periodic --auto-compaction-retention=5m --logger=zap --log-level=error";

    private final Executor loop;
    private final Path directory;
    private final String name;
    private final int basePort = FreePorts.block(2 * NODES);
    private final List<Child> nodes = new ArrayList<>();
    private final List<ManagedChannel> channels = new ArrayList<>();
    private int keySpaces;

    EtcdContender(Executor loop) throws IOException {
        this.loop = loop;
        Path etcd = Downloads.etcd();
        directory = Checkout.scratch("compare-etcd");
        String version = Child.run(new ProcessBuilder(etcd.toString(), "--version"), directory);
        name = version.lines().findFirst().orElseThrow().replace(" Version:", "");
        for (int i = 0; i < NODES; i++) nodes.add(Child.start(command(etcd, i), directory));
        for (int i = 0; i < NODES; i++) {
            URI health = URI.create(clientUrl(i) + "/health");
            Patience.await("etcd to serve; its logs are in " + directory)
                    .ignoreExceptionsInstanceOf(IOException.class)
                    .until(() -> ((HttpURLConnection) health.toURL().openConnection()).getResponseCode() == 200);
            channels.add(Grpc.newChannelBuilder(health.getAuthority(), InsecureChannelCredentials.create())
                    .build());
        }
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public List<ProcessHandle> servers() {
        return nodes.stream().map(Child::handle).toList();
    }

    @Override
    public ObjectStore objects() {
        return newKeySpace(loop);
    }

    @Override
    public Optional<TransactionalStore> transactions() {
        return Optional.of(newKeySpace(loop));
    }

    @Override
    public RecordStore records() {
        return new EtcdRecords(newKeySpace(Runnable::run));
    }

    @Override
    public void close() throws IOException {
        channels.forEach(ManagedChannel::shutdownNow);
        nodes.forEach(Child::close);
        Checkout.delete(directory.resolve("data"));
    }

    private EtcdStore newKeySpace(Executor callbacks) {
        return new EtcdStore(channels, callbacks, "bench-%d/".formatted(keySpaces++));
    }

    private ProcessBuilder command(Path etcd, int i) {
        List<String> command = new ArrayList<>(List.of(
                etcd.toString(),
                "--name=n" + i,
                "--data-dir=" + directory.resolve("data/n" + i),
                "--listen-client-urls=" + clientUrl(i),
                "--advertise-client-urls=" + clientUrl(i),
                "--listen-peer-urls=" + peerUrl(i),
                "--initial-advertise-peer-urls=" + peerUrl(i),
                "--initial-cluster="
                        + IntStream.range(0, NODES)
                                .mapToObj(n -> "n" + n + "=" + peerUrl(n))
                                .collect(Collectors.joining(","))));
        command.addAll(List.of(TUNING.split(" ")));
        ProcessBuilder builder = new ProcessBuilder(command);
        // The faster free list, which is the default from 3.5. Later versions refuse the flag but ignore the variable.
        builder.environment().put("ETCD_EXPERIMENTAL_BACKEND_BBOLT_FREELIST_TYPE", "map");
        return builder;
    }

    private String clientUrl(int i) {
        return "http://127.0.0.1:" + (basePort + 2 * i);
    }

    private String peerUrl(int i) {
        return "http://127.0.0.1:" + (basePort + 2 * i + 1);
    }
}
