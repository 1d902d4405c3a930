package dev.rondel.tools.bench;

import com.google.protobuf.ByteString;
import dev.rondel.config.Endpoint;
import dev.rondel.pb.Connection;
import dev.rondel.pb.ErrorReplyException;
import dev.rondel.pb.Login;
import dev.rondel.pb.RpbGetBucketTypeReq;
import dev.rondel.pb.TxnScanReq;
import dev.rondel.tools.LoginOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code rondel bench}. Progress goes to standard error and the result to standard output. */
@Command(
        name = "bench",
        sortOptions = false,
        description = {
            "Load a Rondel or Riak cluster, then check everything that it acknowledged.",
            "Each run writes to a new bucket, named bench-..., and leaves its data there. The exit code is 1 if the check fails."
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class BenchCommand implements Callable<Integer> {
    private static final List<Endpoint> DEV_NODES =
            List.of(new Endpoint("127.0.0.1", 8087), new Endpoint("127.0.0.1", 8187), new Endpoint("127.0.0.1", 8287));

    /** The run cannot begin, for the reason in the message. */
    private static final class NotReadyException extends Exception {
        private static final long serialVersionUID = 1;

        NotReadyException(String message) {
            super(message);
        }
    }

    @Spec
    CommandSpec spec;

    @Mixin
    BenchOptions options;

    @Mixin
    LoginOptions loginOptions;

    private @Nullable Login login;

    @Override
    public Integer call() throws IOException {
        try {
            options.validate();
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage(), e);
        }
        login = loginOptions.login();
        try {
            Report report = measure(nodesToLoad());
            PrintWriter out = spec.commandLine().getOut();
            out.println(options.json ? report.json() : report.text());
            out.flush();
            return report.passed() ? 0 : 1;
        } catch (NotReadyException e) {
            err().println("rondel bench: " + e.getMessage());
            return 1;
        }
    }

    private Report measure(List<Endpoint> nodes) throws NotReadyException {
        ProgressLine progress = new ProgressLine(err());
        try (Driver driver = new Driver(options.inFlight, progress)) {
            int connections = Objects.requireNonNullElse(options.connections, Math.max(options.inFlight, nodes.size()));
            RiakPool pool = RiakPool.connect(
                    driver.loop(), nodes.stream().map(Endpoint::address).toList(), connections, options.timeout, login);
            RiakBucket bucket = new RiakBucket(pool, options.bucketType());
            Workload workload = options.workload.create(bucket, options);

            Verdict preload = driver.preload(workload, options.timeout);
            if (!preload.passed()) {
                throw new NotReadyException("%d of %d keys could not be preloaded: %s"
                        .formatted(preload.failed(), preload.steps(), String.join("; ", preload.reasons())));
            }
            driver.run("warm-up", workload::next, options.pace(), Limit.of(options.warmUp));
            workload.resetFigures();
            Measurement run = driver.run(options.workload.toString(), workload::next, options.pace(), options.limit());
            Verdict check = driver.check(workload, options.timeout);
            return new Report(
                    options.workload.toString(),
                    options.bucketType(),
                    bucket.name(),
                    Math.min(connections, nodes.size()),
                    options.pace(),
                    run,
                    workload.figures(),
                    check);
        } finally {
            progress.erase();
        }
    }

    /** A node that was asked for by name is kept even if it is down now, because it may come back during the run. */
    private List<Endpoint> nodesToLoad() throws NotReadyException {
        boolean named = !options.nodes.isEmpty();
        List<Endpoint> candidates = named ? options.nodes : DEV_NODES;
        List<Endpoint> answering = new ArrayList<>();
        for (Endpoint node : candidates) {
            try (Connection connection = Connection.open(node.address(), options.timeout, login)) {
                requireSuitableType(connection);
                answering.add(node);
            } catch (ErrorReplyException | SSLException e) {
                throw new NotReadyException("cannot log in to %s: %s".formatted(node, e.getMessage()));
            } catch (IOException e) {
                if (named) err().println("rondel bench: %s does not answer: %s".formatted(node, e));
            }
        }
        if (answering.isEmpty()) {
            throw new NotReadyException(
                    "no node answers at %s; start 'rondel dev' or give the nodes' Protocol Buffers addresses with --nodes"
                            .formatted(candidates));
        }
        return named ? candidates : answering;
    }

    private void requireSuitableType(Connection connection) throws IOException, NotReadyException {
        String type = options.bucketType();
        String needed = options.workload.datatype;
        boolean transacts = options.workload == WorkloadKind.TRANSFER;
        String remedy = "; use --type to name an active %sone with %s"
                .formatted(transacts ? "transactional " : "", describe(needed));
        try {
            var request = RpbGetBucketTypeReq.newBuilder().setType(ByteString.copyFromUtf8(type));
            String datatype =
                    connection.typeProps(request.build()).getDatatype().toStringUtf8();
            if (transacts) {
                // Riak's properties do not tell of transactions, but a type without them refuses a scan.
                connection.scan(TxnScanReq.newBuilder()
                        .setType(request.getType())
                        .setBucket(ByteString.copyFromUtf8("bench"))
                        .setMaxResults(1)
                        .build());
            }
            if (!datatype.equals(needed))
                throw new NotReadyException("bucket type '%s' has %s".formatted(type, describe(datatype)) + remedy);
        } catch (ErrorReplyException e) {
            throw new NotReadyException(
                    "bucket type '%s' cannot be used (%s)".formatted(type, e.getMessage()) + remedy);
        }
    }

    private static String describe(String datatype) {
        return datatype.isEmpty() ? "no datatype" : "datatype " + datatype;
    }

    private PrintWriter err() {
        return spec.commandLine().getErr();
    }
}
