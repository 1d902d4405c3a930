package dev.rondel.crdt;

import static dev.rondel.crdt.Operations.CLEAR;
import static dev.rondel.crdt.Operations.field;
import static dev.rondel.crdt.Operations.in;
import static dev.rondel.crdt.Operations.members;
import static dev.rondel.crdt.Operations.remove;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.Operation.Assign;
import dev.rondel.crdt.Operation.Increment;
import dev.rondel.crdt.Operation.Switch;
import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Riak's rules, and histories that stores of this kind have got wrong. */
class SemanticsTest {
    private static final Field SET = field("f", Kind.SET);
    private static final Field COUNTER = field("c", Kind.COUNTER);
    private static final Field FLAG = field("on", Kind.FLAG);
    private static final Field REGISTER = field("r", Kind.REGISTER);

    private Replica a;
    private Replica b;
    private Replica c;

    private void start(Kind kind) {
        a = new Replica(1, kind);
        b = new Replica(2, kind);
        c = new Replica(3, kind);
    }

    /** Merges the three in every order, and plays their deltas in those orders too. */
    private void assertConvergesOn(String value) {
        for (List<Replica> order : List.of(
                List.of(a, b, c),
                List.of(a, c, b),
                List.of(b, a, c),
                List.of(b, c, a),
                List.of(c, a, b),
                List.of(c, b, a))) {
            Replica merged = new Replica(9, a.kind);
            order.forEach(merged::merge);
            assertThat(merged.text()).isEqualTo(value);
            Replica replayed = new Replica(9, a.kind);
            order.forEach(replica -> replica.history.forEach(replayed::receive));
            assertThat(replayed.summary).isEqualTo(merged.summary);
        }
    }

    private static Operation write(String content) {
        return new Operation.Write(Bytes.utf8(content), false);
    }

    private static List<String> siblings(Replica replica) {
        return replica.open().siblings().stream()
                .map(entry -> entry.payload().toUtf8())
                .toList();
    }

    /** riak_dt issue 82. */
    @Test
    void aMemberRemovedWhereverItWasAddedStaysRemoved() {
        start(Kind.SET);
        a.update(members("+x"));
        b.update(members("+x"));
        c.merge(a);
        a.update(members("-x"));
        a.merge(b);
        b.update(members("-x"));
        assertConvergesOn("");
    }

    /** riak_dt issue 92. */
    @Test
    void aFieldRemovedAgainstAnUpdateKeepsOnlyWhatWasNotSeen() {
        start(Kind.MAP);
        b.receive(a.update(in(SET, members("+X"))));
        a.update(remove(SET));
        b.update(in(SET, members("+Y")));
        assertConvergesOn("f >Y");
    }

    @Test
    void aFieldRemovedAgainstAMemberRemoveIsAnEmptySet() {
        start(Kind.MAP);
        b.receive(a.update(in(SET, members("+x", "+y"))));
        a.update(remove(SET));
        b.update(in(SET, members("-x")));
        assertConvergesOn("f");
    }

    /** riak_dt issue 99. */
    @Test
    void aDeferredRemoveOutlivesItsField() {
        start(Kind.MAP);
        a.update(in(SET, members("+x")));
        b.update(in(SET, members("-x")), a.context());
        b.update(remove(SET));
        assertThat(b.summary.deferredDrops()).isOne();
        assertConvergesOn("f");
    }

    /** akka-core issue 22188. */
    @Test
    void aDeltaAfterAGapDoesNotPassTheGapOffAsRemoved() {
        start(Kind.SET);
        Delta first = a.update(members("+1"));
        a.update(members("+2"));
        Delta third = a.update(members("+3"));
        b.receive(third, first, third);
        a.merge(b);
        assertThat(a.text()).isEqualTo("1 2 3");
        assertConvergesOn("1 2 3");
    }

    /** riak_kv issue 746. */
    @Test
    void sevenInterleavedClientsMakeAtMostSevenSiblings() {
        start(Kind.OBJECT);
        List<Replica> replicas = List.of(a, b, c);
        List<CausalContext> lastRead = new ArrayList<>(Collections.nCopies(7, CausalContext.EMPTY));
        for (int turn = 0; turn < 100; turn++) {
            Delta delta = replicas.get(turn % 3).update(write("v" + turn), lastRead.get(turn % 7));
            replicas.forEach(replica -> replica.receive(delta));
            lastRead.set(turn % 7, a.context());
            assertThat(siblings(a)).contains("v" + turn).hasSizeLessThanOrEqualTo(7);
        }
        a.update(write("resolved"), a.context());
        assertThat(siblings(a)).containsExactly("resolved");
    }

    @Test
    void aWriteAfterADeleteDoesNotSpareWhatWasDeleted() {
        start(Kind.OBJECT);
        c.receive(a.update(write("deleted")));
        Delta delete = a.update(CLEAR, a.context());
        b.receive(delete);
        c.receive(b.update(write("new"), b.context()), delete);
        assertThat(siblings(c)).containsExactly("new");
    }

    @Test
    void aLostRowIsNotReadAsARemove() {
        start(Kind.SET);
        b.receive(a.update(Operations.addNumbers(0, 500)));
        b.rows.map.remove(Paths.child(Paths.top(Kind.SET), Field.member(Bytes.utf8("250"))));
        assertThatThrownBy(() -> a.merge(b, 500)).isInstanceOf(RowStream.LostRowsException.class);
        assertThatThrownBy(() -> b.merge(a, 500)).isInstanceOf(RowStream.LostRowsException.class);
        assertThatThrownBy(() -> Merge.of(a.open(), b.open())).isInstanceOf(RowStream.LostRowsException.class);
        assertThat(a.read()).hasSize(500);
    }

    @Test
    void addingAndRemovingInOneUpdateKeepsTheMemberOnlyWithAContext() {
        start(Kind.SET);
        a.update(members("+x", "-x"));
        a.update(members("+y", "-y"), a.context());
        assertConvergesOn("y");
    }

    @Test
    void removingAndUpdatingAFieldRestartsIt() {
        start(Kind.MAP);
        Operation restart =
                new Operation.Fields(List.of(COUNTER), List.of(new Operation.FieldUpdate(COUNTER, new Increment(1))));
        a.update(in(COUNTER, new Increment(5), new Increment(5)));
        assertThat(a.text()).isEqualTo("c=10");
        a.update(restart);
        assertThat(a.text()).isEqualTo("c=1");
        a.update(restart, a.context());
        assertConvergesOn("c=1");
    }

    @Test
    void aRemoveOfWhatIsAbsentFailsOnlyWithoutAContext() {
        start(Kind.MAP);
        assertThatThrownBy(() -> a.update(remove(SET)))
                .isInstanceOfSatisfying(
                        RefusedException.class, e -> assertThat(e.notPresent()).isEqualTo(SET));
        assertThatThrownBy(() -> a.update(in(SET, members("+x", "-y"))))
                .isInstanceOfSatisfying(
                        RefusedException.class,
                        e -> assertThat(e.notPresent()).isEqualTo(Field.member(Bytes.utf8("y"))));
        a.update(in(SET, members("-y")), CausalContext.EMPTY);
        a.update(in(FLAG, new Switch(false)));
        assertConvergesOn("f on=false");
    }

    @Test
    void anEnableWinsOverAConcurrentDisable() {
        start(Kind.MAP);
        b.receive(a.update(in(FLAG, new Switch(true))));
        a.update(in(FLAG, new Switch(true)));
        b.update(in(FLAG, new Switch(false)), b.context());
        assertThat(b.text()).isEqualTo("on=false");
        assertConvergesOn("on=true");
    }

    @Test
    void aRegisterTakesTheLaterStampThenTheGreaterValueAndNeverIgnoresAnOverwrite() {
        start(Kind.MAP);
        a.nowMicros = 100;
        b.nowMicros = 100;
        a.update(in(REGISTER, new Assign(Bytes.utf8("m"))));
        b.update(in(REGISTER, new Assign(Bytes.utf8("n"))));
        c.update(in(REGISTER, new Assign(Bytes.utf8("z"))));
        assertConvergesOn("r=n");
        c.merge(b);
        c.update(in(REGISTER, new Assign(Bytes.utf8("a"))));
        assertConvergesOn("r=a");
    }

    @Test
    void aCounterRemovedAgainstAnIncrementKeepsTheTotalOfTheReplicaThatTookIt() {
        for (boolean sameReplica : new boolean[] {true, false}) {
            start(Kind.MAP);
            Delta five = a.update(in(COUNTER, new Increment(5)));
            b.receive(five);
            c.receive(five);
            c.update(remove(COUNTER));
            (sameReplica ? a : b).update(in(COUNTER, new Increment(2)));
            assertConvergesOn(sameReplica ? "c=7" : "c=2");
        }
    }

    @Test
    void aCounterNeverWraps() {
        start(Kind.COUNTER);
        a.update(new Increment(Long.MAX_VALUE));
        assertThatThrownBy(() -> a.update(new Increment(1))).hasMessageContaining("past 64 bits");
        c.update(new Increment(Long.MIN_VALUE));
        assertThatThrownBy(() -> c.update(new Increment(-1))).hasMessageContaining("past 64 bits");
        a.receive(b.update(new Increment(Long.MAX_VALUE)));
        assertThat(a.text()).isEqualTo("=18446744073709551614");
        a.update(new Increment(-4));
        assertThat(a.text()).isEqualTo("=18446744073709551610");
    }

    @Test
    void anOperationOfAnotherKindIsRefused() {
        for (Map.Entry<Kind, Operation> misfit : List.of(
                Map.entry(Kind.GSET, members("-x")),
                Map.entry(Kind.HLL, members("-x")),
                Map.entry(Kind.MAP, members("+x")),
                Map.entry(Kind.SET, write("x")),
                Map.entry(Kind.OBJECT, members("+x")),
                Map.entry(Kind.MAP, in(SET, CLEAR)),
                Map.entry(Kind.MAP, in(field("h", Kind.HLL), members("+x"))))) {
            start(misfit.getKey());
            assertThatThrownBy(() -> a.update(misfit.getValue(), CausalContext.EMPTY))
                    .isInstanceOf(RefusedException.class);
        }
    }

    @Test
    void aContextWithDotsThatTheWriterNeverIssuedIsRefused() {
        start(Kind.OBJECT);
        a.update(write("x"));
        CausalContext garbled = CausalContext.of(new Dot(a.actor, Dot.MAX_COUNTER));
        assertThatThrownBy(() -> a.update(write("y"), garbled))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("never made");
    }
}
