package dev.rondel.crdt;

import static dev.rondel.crdt.Operations.addNumbers;
import static dev.rondel.crdt.Operations.field;
import static dev.rondel.crdt.Operations.in;
import static dev.rondel.crdt.Operations.members;
import static dev.rondel.crdt.Operations.remove;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What an update may cost, counted in rows read and written, and what is refused. */
class LimitsTest {
    private static final Field SET = field("s", Kind.SET);
    private static final Field MAP = field("m", Kind.MAP);

    private final Replica map = new Replica(1, Kind.MAP);

    @Test
    void workDoesNotGrowWithTheValue() {
        assertThat(workOnSetOf(20_000)).isEqualTo(workOnSetOf(1000)).allMatch(rows -> rows < 40);
    }

    private static List<Long> workOnSetOf(int size) {
        Replica a = new Replica(1, Kind.MAP);
        Replica b = new Replica(2, Kind.MAP);
        b.receive(a.update(in(SET, addNumbers(0, size))));
        CausalContext stale = a.context();
        List<Runnable> jobs = List.of(
                () -> b.receive(a.update(in(SET, members("+new")))),
                () -> b.receive(a.update(in(SET, members("-7")))),
                () -> b.receive(a.update(in(SET, members("-8")), stale)),
                () -> read(a, new Selection.Range(Bytes.utf8("5"), null, false, 10, null)),
                () -> read(a, new Selection.Range(null, Bytes.utf8("5"), true, 10, null)),
                () -> read(a, new Selection.Named(List.of(Field.member(Bytes.utf8("9"))))),
                () -> b.receive(a.update(remove(SET), stale)));
        List<Long> work = new ArrayList<>();
        for (Runnable job : jobs) {
            a.rows.work = 0;
            b.rows.work = 0;
            job.run();
            work.addAll(List.of(a.rows.work, b.rows.work));
        }
        assertThat(b.text()).isEqualTo("s >new");
        return work;
    }

    private static void read(Replica replica, Selection.Children children) {
        assertThat(Replica.readAll(new Traversal(replica.rows, Kind.MAP, new Selection(List.of(SET), children)), 1000))
                .isNotEmpty();
    }

    @Test
    void manyDeferredDropsCostLittleEachAndAllGo() {
        Replica a = new Replica(1, Kind.SET);
        Replica b = new Replica(2, Kind.SET);
        int count = 1000;
        for (int i = 0; i < count; i++)
            b.update(
                    members("-" + i),
                    CausalContext.of(a.update(members("+" + i)).dot()));
        assertThat(b.summary.deferredDrops()).isEqualTo(count);
        b.rows.work = 0;
        a.history.forEach(b::receive);
        assertThat(b.rows.work).isLessThan(40L * count);
        assertThat(b.summary.deferredDrops()).isZero();
        assertThat(b.read()).isEmpty();
    }

    @Test
    void mapsNestToTheLimitAndNoFurther() {
        Operation deepest = in(SET, members("+x"));
        for (int maps = 1; maps < Operation.MAX_DEPTH; maps++) deepest = in(MAP, deepest);
        map.update(decoded(deepest));
        List<Field> path = new ArrayList<>(Collections.nCopies(Operation.MAX_DEPTH - 1, MAP));
        path.add(SET);
        assertThat(Replica.readAll(new Traversal(map.rows, Kind.MAP, new Selection(path, Selection.Range.ALL)), 1))
                .hasSize(1);

        Operation tooDeep = in(MAP, deepest);
        assertRefused(() -> map.update(tooDeep), "32 deep");
        assertThatThrownBy(() -> decoded(tooDeep))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining("32 deep");
    }

    @Test
    void anUpdateMayChangeSoManyMembersAndNoMore() {
        Replica set = new Replica(1, Kind.SET);
        assertRefused(() -> set.update(addNumbers(0, Draft.MAX_EFFECTS + 1)), "split it up");
        set.update(addNumbers(0, Draft.MAX_EFFECTS));
        assertThat(set.summary.tally().bytes()).isGreaterThan(Draft.MAX_EFFECTS);
    }

    @Test
    void anUpdateIsMeasuredByWhatItMakesNotByItsOwnSize() {
        assertRefused(() -> map.update(in(field("n".repeat(1 << 20), Kind.SET), addNumbers(0, 40))), "split it up");

        CausalContext wide = CausalContext.EMPTY;
        for (int id = 10; id < 2000; id++) wide = wide.with(new Dot(new Actor(id, 1), 1));
        CausalContext context = wide;
        Operation removes =
                members(IntStream.range(0, 5000).mapToObj(i -> "-" + i).toArray(String[]::new));
        assertRefused(() -> map.update(in(SET, removes), context), "split it up");
    }

    @Test
    void aHugeFieldIsRemovedWithAFreshContextOrAMergeButNotByAScan() {
        Replica other = new Replica(2, Kind.MAP);
        String megabyte = "x".repeat(1 << 20);
        for (int i = 0; i < 17; i++) map.update(in(SET, members("+" + i + megabyte)));
        CausalContext stale = map.context();
        map.update(in(SET, members("+new")));
        other.merge(map);

        assertRefused(() -> other.update(remove(SET), stale), "fetch a new one");
        Delta removal = map.update(remove(SET), stale);
        assertRefused(() -> other.receive(removal), "fetch a new one");
        Replica fresh = new Replica(3, Kind.MAP);
        fresh.merge(other);
        fresh.update(remove(SET), fresh.context());
        assertThat(fresh.text()).isEmpty();
        other.merge(map);
        assertThat(other.text()).isEqualTo("s >new");
    }

    @Test
    void removingManyFieldsReadsNeitherAllTheirRowsNorALongHistoryForEach() {
        List<Field> fields =
                IntStream.range(0, 300).mapToObj(i -> field("s" + i, Kind.SET)).toList();
        fields.forEach(field -> map.update(in(field, addNumbers(0, 100))));
        CausalContext stale = map.context();
        for (int i = 0; i < 100; i++) map.update(in(fields.getLast(), members("+x")));

        map.rows.work = 0;
        map.update(new Operation.Fields(fields, List.of()), stale);
        assertThat(map.rows.work).isLessThan(20L * fields.size());
        assertThat(map.deltasRead).isEqualTo(100);
        assertThat(map.text()).isEqualTo("s299 >x");
    }

    @Test
    void aFreshContextRemovesAnyNumberOfNestedFields() {
        List<Field> maps =
                IntStream.range(0, 2000).mapToObj(i -> field("m" + i, Kind.MAP)).toList();
        maps.forEach(nested -> map.update(in(nested, in(SET, members("+" + "x".repeat(10_000))))));
        List<Operation.FieldUpdate> removes = maps.stream()
                .map(nested -> new Operation.FieldUpdate(nested, remove(SET)))
                .toList();

        map.update(new Operation.Fields(List.of(), removes), map.context());
        assertThat(map.summary.tally().bytes()).isLessThan(100L * maps.size());
    }

    @Test
    void repeatingARemoveDoesNotMultiplyTheWorkAllowed() {
        Operation repeated = new Operation.Fields(Collections.nCopies(2000, SET), List.of());
        CausalContext unrelated = CausalContext.of(new Dot(new Actor(9, 1), 1));
        for (int memberBytes : new int[] {10_000, 1 << 20}) {
            map.update(in(SET, members("+" + "x".repeat(memberBytes))));
            assertRefused(() -> map.update(repeated, unrelated), "fetch a new one");
        }
    }

    private static Operation decoded(Operation operation) {
        Encoder out = new Encoder();
        operation.encode(out);
        return Operation.decode(new Decoder(out.toBytes()));
    }

    private static void assertRefused(Runnable action, String cause) {
        assertThatThrownBy(action::run).isInstanceOf(RefusedException.class).hasMessageContaining(cause);
    }
}
