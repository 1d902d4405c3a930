package dev.rondel.lab.sim;

import static java.util.Objects.requireNonNull;

import dev.rondel.ring.NodeId;
import dev.rondel.txn.Transactions;
import dev.rondel.txn.protocol.TransactionLayer;
import dev.rondel.vnode.Reply;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** Gives each node of a cluster, from its next boot on, a layer of transactions. */
public final class SimTransactions {
    private final Map<NodeId, Transactions> layers = new HashMap<>();

    public SimTransactions(SimCluster sim) {
        sim.onBoot(
                node -> layers.put(node.id(), new TransactionLayer(node.data().site())));
    }

    public Transactions layer(SimNode node) {
        return requireNonNull(layers.get(node.id()));
    }

    /** Makes a call on the node's loop, so that its answer can be followed. */
    public <T> Pending<T> call(SimNode node, BiConsumer<Transactions, Reply<T>> call) {
        Transactions layer = layer(node);
        return node.client().request(reply -> call.accept(layer, reply));
    }
}
