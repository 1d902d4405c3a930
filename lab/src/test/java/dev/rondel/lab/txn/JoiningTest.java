package dev.rondel.lab.txn;

import static dev.rondel.lab.txn.TxnCluster.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import java.util.List;
import org.junit.jupiter.api.Test;

class JoiningTest {
    private final TxnCluster txn = new TxnCluster(1, 3);

    private SimNode loner() {
        SimNode loner = txn.sim.add();
        txn.sim.await("it is ready", loner::isReady);
        loner.change((cluster, reply) ->
                cluster.createType(Bytes.utf8("txn"), SimCluster.props("transactional", true), reply));
        loner.change((cluster, reply) -> cluster.activateType(Bytes.utf8("txn"), reply));
        return loner;
    }

    @Test
    void aNodeThatCommitsWhileItsJoinIsBeingAgreedStaysOut() {
        SimNode loner = loner();
        txn.sim.runFor(2_500);
        long own = loner.cluster().state().clusterId();
        loner.loop().execute(() -> loner.cluster().join(txn.node(0).id(), _ -> {}));
        txn.sim.await(
                "a member lists it",
                () -> txn.sim.nodes().stream()
                        .anyMatch(node ->
                                !node.equals(loner) && node.cluster().state().member(loner.id()) != null));
        txn.sim.isolate(loner);
        txn.put(loner, update("a", 2));

        txn.sim.runFor(20_000);
        txn.sim.heal();
        txn.sim.runFor(20_000);
        assertThat(loner.cluster().state().clusterId()).isEqualTo(own);
    }

    @Test
    void theLastHolderOfDataThatIsMovingCannotBeMarkedDown() {
        TxnCluster one = new TxnCluster(1, 1);
        SimNode holder = one.node(0);
        one.put(holder, update("a", 1));
        List<SimNode> newcomers = List.of(one.sim.add(), one.sim.add());
        for (SimNode newcomer : newcomers) {
            one.sim.await("it is ready", newcomer::isReady);
            newcomer.change((cluster, reply) -> cluster.join(holder.id(), reply));
        }
        holder.change((cluster, reply) -> cluster.plan(reply));
        holder.loop().execute(() -> holder.cluster().commit(_ -> {}));
        one.sim.await(
                "the move has begun",
                () -> newcomers.stream().allMatch(node -> node.cluster().state().nextRing() != null));
        holder.crash();
        one.sim.awaitLinks();

        assertThatThrownBy(() -> newcomers.getFirst().change((cluster, reply) -> cluster.markDown(holder.id(), reply)))
                .hasMessageContaining("can hand over the data");
        holder.restart();
        one.awaitWhole();
        assertThat(one.values(newcomers.getFirst(), "a")).containsExactly("1");
    }

    @Test
    void aNodeWithCommitsOfItsOwnCannotJoin() {
        txn.put(txn.node(0), update("a", 1), update("b", 1));
        SimNode loner = loner();
        txn.put(loner, update("a", 2));

        assertThatThrownBy(() -> loner.change(
                        (cluster, reply) -> cluster.join(txn.node(0).id(), reply)))
                .hasMessageContaining("it holds transactional data");
        assertThat(txn.values(txn.node(0), "a", "b")).containsExactly("1", "1");
    }
}
