package dev.rondel.lab.history;

import com.google.protobuf.ByteString;
import dev.rondel.lab.process.NodeProcess;
import dev.rondel.lab.process.Patience;
import dev.rondel.pb.Connection;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.TxnKey;
import dev.rondel.pb.TxnOp;
import dev.rondel.pb.TxnOutcomeResp;
import dev.rondel.pb.TxnReadReq;
import dev.rondel.pb.TxnReadResp;
import dev.rondel.pb.TxnStatusReq;
import dev.rondel.pb.TxnWriteReq;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.TxnId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** One thread's connections to real nodes. Each call goes to any of them, and is answered within the call. */
public final class PbDatabase implements Database, AutoCloseable {
    public static final ByteString TYPE = ByteString.copyFromUtf8("txn");
    private static final ByteString BUCKET = ByteString.copyFromUtf8("accounts");
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private interface Call<R> {
        R on(Connection connection) throws IOException;
    }

    private final List<NodeProcess> nodes;
    private final Map<NodeProcess, Connection> connections = new HashMap<>();
    private final Random random = new Random();

    public PbDatabase(List<NodeProcess> nodes) {
        this.nodes = nodes;
    }

    @Override
    public void read(List<String> keys, Consumer<Optional<Snapshot>> answer) {
        TxnReadReq.Builder request = TxnReadReq.newBuilder();
        keys.forEach(key -> request.addKeys(key(key)));
        answer.accept(call(connection -> connection.read(request.build())).map(PbDatabase::snapshot));
    }

    @Override
    public void write(Change change, Consumer<Outcome> answer) {
        TxnWriteReq.Builder request =
                TxnWriteReq.newBuilder().setId(change.id().toString()).setCondition(change.condition());
        change.updates()
                .forEach((key, value) -> request.addOps(op(TxnOp.Action.UPDATE, key)
                        .setContent(RpbContent.newBuilder().setValue(ByteString.copyFromUtf8(value)))));
        change.holds().forEach(key -> request.addOps(op(TxnOp.Action.HOLD, key)));
        answer.accept(outcome(connection -> connection.write(request.build())));
    }

    @Override
    public void status(TxnId id, Consumer<Outcome> answer) {
        TxnStatusReq request = TxnStatusReq.newBuilder().setId(id.toString()).build();
        answer.accept(outcome(connection -> connection.status(request)));
    }

    /** Makes the workload's closing calls, through a database that answers within the call. */
    public static void finish(Workload workload, Database database) {
        for (BiConsumer<Database, Consumer<Boolean>> call : workload.closingCalls()) {
            Patience.await("a closing call to succeed").until(() -> {
                List<Boolean> answers = new ArrayList<>();
                call.accept(database, answers::add);
                return answers.contains(true);
            });
        }
    }

    @Override
    public void close() {
        List.copyOf(connections.keySet()).forEach(this::disconnect);
    }

    private Outcome outcome(Call<TxnOutcomeResp> call) {
        return call(call)
                .<Outcome>map(reply -> switch (reply.getOutcome()) {
                    case COMMITTED -> new Outcome.Committed(reply.getTime());
                    case ABORTED ->
                        new Outcome.Aborted(
                                Outcome.Cause.valueOf(reply.getCause().name()), reply.getOp(), 0);
                    case UNKNOWN -> new Outcome.Unknown();
                    case EXPIRED -> new Outcome.Expired();
                })
                .orElse(new Outcome.Unknown());
    }

    private <R> Optional<R> call(Call<R> call) {
        NodeProcess node = nodes.get(random.nextInt(nodes.size()));
        try {
            if (!connections.containsKey(node)) connections.put(node, Connection.open(node.pb(), PATIENCE));
            return Optional.of(call.on(connections.get(node)));
        } catch (IOException failure) {
            disconnect(node);
            return Optional.empty();
        }
    }

    private void disconnect(NodeProcess node) {
        Connection connection = connections.remove(node);
        try {
            if (connection != null) connection.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Snapshot snapshot(TxnReadResp reply) {
        return new Snapshot(
                reply.getAt(),
                reply.getRowsList().stream()
                        .map(row -> row.getContent().getValue().toStringUtf8())
                        .toList());
    }

    private static TxnOp.Builder op(TxnOp.Action action, String key) {
        return TxnOp.newBuilder().setAction(action).setKey(key(key));
    }

    private static TxnKey key(String name) {
        return TxnKey.newBuilder()
                .setType(TYPE)
                .setBucket(BUCKET)
                .setKey(ByteString.copyFromUtf8(name))
                .build();
    }
}
