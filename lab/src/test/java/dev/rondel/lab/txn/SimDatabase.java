package dev.rondel.lab.txn;

import dev.rondel.lab.history.Database;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Op;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.Receipt;
import dev.rondel.txn.Row;
import dev.rondel.txn.TxnId;
import dev.rondel.txn.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Sends each call to a simulated node, and gives up on one that is paused or crashes. */
final class SimDatabase implements Database {
    private static final long PATIENCE_MILLIS = 1_500;

    private final TxnCluster cluster;
    private final Supplier<List<SimNode>> nodes;

    SimDatabase(TxnCluster cluster, Supplier<List<SimNode>> nodes) {
        this.cluster = cluster;
        this.nodes = nodes;
    }

    @Override
    public void read(List<String> keys, Consumer<Optional<Snapshot>> answer) {
        Function<Row, String> text = row -> row.value() == null ? "" : TxnCluster.textOf(row);
        call(
                node -> cluster.read(node, Moment.NOW, keys.toArray(String[]::new)),
                reading -> Optional.of(new Snapshot(
                        reading.at(), reading.rows().stream().map(text).toList())),
                Optional.empty(),
                answer);
    }

    @Override
    public void write(Change change, Consumer<Outcome> answer) {
        List<Op> ops = new ArrayList<>();
        change.updates().forEach((key, value) -> ops.add(TxnCluster.update(key, value)));
        change.holds().forEach(key -> ops.add(Op.hold(TxnCluster.key(key))));
        Write write = new Write(change.id(), change.condition(), ops);
        call(node -> cluster.write(node, write), Receipt::outcome, new Outcome.Unknown(), answer);
    }

    @Override
    public void status(TxnId id, Consumer<Outcome> answer) {
        call(node -> cluster.status(node, id), outcome -> outcome, new Outcome.Unknown(), answer);
    }

    private <R, A> void call(
            Function<SimNode, Pending<R>> request, Function<R, A> convert, A failed, Consumer<A> answer) {
        Deque<Consumer<A>> unanswered = new ArrayDeque<>(List.of(answer));
        Consumer<A> once = result -> Optional.ofNullable(unanswered.poll()).ifPresent(first -> first.accept(result));
        List<SimNode> up = nodes.get().stream().filter(SimNode::isUp).toList();
        cluster.sim.simulation().after(up.isEmpty() ? 100 : PATIENCE_MILLIS, () -> once.accept(failed));
        if (up.isEmpty()) return;
        request.apply(cluster.sim.simulation().pick(up))
                .then(result -> once.accept(convert.apply(result)), failure -> once.accept(failed));
    }
}
