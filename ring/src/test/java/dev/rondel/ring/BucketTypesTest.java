package dev.rondel.ring;

import static dev.rondel.ring.SimCluster.props;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.config.BucketId;
import dev.rondel.config.DataType;
import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.SimCluster.Node;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BucketTypesTest {
    private static final Bytes TYPE = Bytes.utf8("t");
    private static final BucketId BUCKET = BucketId.of("t", "b");

    private final SimCluster sim = new SimCluster(2);

    @Test
    void aTypeIsUsableOnEveryNodeOnceItsActivationIsAnswered() {
        Node node = sim.form(3).node(0);
        sim.add().start().join(node);
        node.succeed((at, reply) -> at.createType(TYPE, props("datatype", "map"), reply));
        node.succeed((at, reply) -> at.createType(TYPE, props("datatype", "set"), reply));
        assertThat(node.state().props(BUCKET)).isNull();
        node.succeed((at, reply) -> at.activateType(TYPE, reply));
        for (Node each : sim.nodes)
            assertThat(each.state().props(BUCKET).dataType()).isEqualTo(DataType.SET);
    }

    @Test
    void refusalsUseRiaksTerms() {
        Node node = sim.form(1).node(0);
        assertThat(update(node, BucketId.DEFAULT_TYPE, "r", 1).riakMessage()).endsWith(": no_default_update");
        assertThat(update(node, TYPE, "r", 1).riakMessage()).endsWith(": undefined");
        node.succeed((at, reply) -> at.createType(TYPE, props("datatype", "set"), reply));
        assertThat(update(node, TYPE, "r", 1).riakMessage()).endsWith(": not_active");
        assertThat(node.set(BUCKET, "r", 1).riakMessage()).isEqualTo("No bucket-type named 't'");
        node.succeed((at, reply) -> at.activateType(TYPE, reply));
        long epoch = node.state().epoch();
        assertThat(update(node, TYPE, "datatype", "map").riakMessage())
                .startsWith("Invalid bucket properties: [{datatype,");
        assertThat(node.ask((at, reply) -> at.createType(TYPE, PropOverrides.NONE, reply))
                        .message())
                .contains("already active");
        assertThat(node.state().epoch()).isEqualTo(epoch);
    }

    @Test
    void aTypeUpdateReachesBucketsThatOverrideOtherProperties() {
        Node node = sim.form(1).node(0);
        node.addType(TYPE, PropOverrides.NONE);
        long version = node.state().ringVersion();
        node.set(BUCKET, "r", 1);
        assertThat(node.state().ringVersion()).isEqualTo(version);
        update(node, TYPE, "n_val", 5);
        assertThat(node.state().ringVersion()).isGreaterThan(version);
        assertThat(node.state().props(BUCKET).toMap()).containsEntry("r", 1).containsEntry("n_val", 5);
        node.succeed((at, reply) -> at.resetBucket(BUCKET, reply));
        assertThat(node.state().props(BUCKET).toMap()).containsEntry("r", "quorum");
    }

    @Test
    void aTypeUpdateMayNotConflictWithABucketsOwnProperties() {
        Node node = sim.form(1).node(0);
        node.addType(TYPE, props("dvv_enabled", false));
        node.set(BUCKET, "last_write_wins", true);

        assertThat(update(node, TYPE, "dvv_enabled", true).message()).startsWith("in the bucket 'b', last_write_wins");
        node.succeed((at, reply) -> at.resetBucket(BUCKET, reply));
        assertThat(update(node, TYPE, "dvv_enabled", true)).isEqualTo(Outcome.DONE);
    }

    @Test
    void settingWhatIsAlreadySetDoesNotGrowTheLog() {
        Node node = sim.form(1).node(0);
        node.addType(TYPE, PropOverrides.NONE);
        node.set(BUCKET, "r", 1);
        long epoch = node.state().epoch();
        assertThat(node.set(BUCKET, "r", 1)).isEqualTo(Outcome.DONE);
        assertThat(node.state().epoch()).isEqualTo(epoch);
    }

    @Test
    void aNodeIsReadyOnlyOnceItsDeclaredTypesExist() {
        Node node = sim.add();
        node.declared = Map.of(TYPE, props("datatype", "set"));
        node.defaultType = props("n_val", 2);
        sim.await("it is ready", node.start().cluster::isReady);
        assertThat(node.state().props(BUCKET).dataType()).isEqualTo(DataType.SET);
        assertThat(node.state().props(BucketId.of("default", "b")).nVal()).isEqualTo(2);
    }

    @Test
    void onlyAnEditedDeclarationChangesAType() {
        for (int i = 0; i < 3; i++)
            sim.add().declared = Map.of(TYPE, PropOverrides.of(Map.of("r", 1, "w", 1, "pr", 1)));
        Node node = sim.form(3).node(0);
        update(node, TYPE, "r", 2);
        restartAll();
        assertThat(node.state().props(BUCKET).toMap()).containsEntry("r", 2);

        node.declared = Map.of(TYPE, PropOverrides.of(Map.of("r", 1, "w", 3)));
        restartAll();
        assertThat(node.state().props(BUCKET).toMap())
                .containsEntry("r", 2)
                .containsEntry("w", 3)
                .containsEntry("pr", 0);
        long epoch = node.state().epoch();
        restartAll();
        assertThat(node.state().epoch()).as("differing files are at rest").isEqualTo(epoch);

        update(node, TYPE, "w", 2);
        sim.node(1).declared = node.declared;
        restartAll();
        assertThat(node.state().props(BUCKET).toMap())
                .as("the same edit, rolled out")
                .containsEntry("w", 2);
    }

    @Test
    void aDeclarationWaitsForAMajorityAndARefusedOneHoldsUpNoOther() {
        Node node = sim.form(3).node(0);
        node.addType(TYPE, props("datatype", "set"));
        sim.isolate(node);
        node.declared = Map.of(TYPE, props("datatype", "map"), Bytes.utf8("u"), PropOverrides.NONE);
        sim.await("it is ready", node.start().cluster::isReady);
        sim.simulation.runFor(20_000);
        sim.network.heal();
        sim.await("the type exists", () -> sim.node(1).state().props(BucketId.of("u", "b")) != null);
        assertThat(node.state().props(BUCKET).dataType()).isEqualTo(DataType.SET);
    }

    @Test
    void editingTheFileCannotEndATypesTransactions() {
        sim.add().declared = Map.of(TYPE, props("transactional", true));
        Node node = sim.form(1).node(0);
        node.declared = Map.of(TYPE, PropOverrides.NONE);
        restartAll();
        assertThat(node.state().props(BUCKET).isTransactional()).isTrue();
    }

    @Test
    void editingTheFileCannotMakeBlobsMutable() {
        sim.add().declared = Map.of(TYPE, props("immutable", true));
        Node node = sim.form(1).node(0);
        node.declared = Map.of(TYPE, PropOverrides.NONE);
        restartAll();
        assertThat(node.state().props(BUCKET).isImmutable()).isTrue();
    }

    @Test
    void aDeclaredTypesNameIsLimitedLikeAnyOther() {
        Bytes longest = Bytes.utf8("t".repeat(CatalogLimits.MAX_TYPE_NAME_BYTES));
        Bytes tooLong = Bytes.utf8("t".repeat(CatalogLimits.MAX_TYPE_NAME_BYTES + 1));
        Node node = sim.add();
        node.declared = Map.of(longest, PropOverrides.NONE, tooLong, PropOverrides.NONE);
        sim.await("it is ready", node.start().cluster::isReady);
        assertThat(node.state().type(longest)).isNotNull();
        assertThat(node.state().type(tooLong)).isNull();
    }

    private void restartAll() {
        sim.nodes.forEach(Node::start);
        sim.simulation.runFor(3000);
        sim.awaitAgreement(sim.nodes);
    }

    private static Outcome update(Node node, Bytes type, String prop, Object value) {
        return node.ask((at, reply) -> at.updateType(type, props(prop, value), reply));
    }
}
