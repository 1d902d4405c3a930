package dev.rondel.lab.txn;

import static dev.rondel.lab.txn.TxnCluster.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import org.junit.jupiter.api.Test;

class JoiningTest {
    private final TxnCluster txn = new TxnCluster(1, 3);

    @Test
    void aNodeWithCommitsOfItsOwnCannotJoin() {
        txn.put(txn.node(0), update("a", 1), update("b", 1));
        SimNode loner = txn.sim.add();
        txn.sim.await("it is ready", loner::isReady);
        loner.change((cluster, reply) ->
                cluster.createType(Bytes.utf8("txn"), SimCluster.props("transactional", true), reply));
        loner.change((cluster, reply) -> cluster.activateType(Bytes.utf8("txn"), reply));
        txn.put(loner, update("a", 2));

        assertThatThrownBy(() -> loner.change(
                        (cluster, reply) -> cluster.join(txn.node(0).id(), reply)))
                .hasMessageContaining("it holds transactional data");
        assertThat(txn.values(txn.node(0), "a", "b")).containsExactly("1", "1");
    }
}
