package dev.rondel.crdt;

import static dev.rondel.crdt.Operations.NAMES;
import static dev.rondel.crdt.Operations.field;
import static dev.rondel.crdt.Operations.in;
import static dev.rondel.crdt.Operations.members;
import static dev.rondel.crdt.Operations.pick;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TraversalTest {
    /** A child of the selected path, followed by what is nested in it. */
    private record Child(Field field, List<Element> elements) {}

    @Property(seed = "1", tries = 80)
    void everySelectionMatchesTheModel(@ForAll long seed) {
        Random random = new Random(seed);
        Kind kind = random.nextInt(4) == 0 ? Kind.SET : Kind.MAP;
        Replica replica = new Replica(0, kind);
        Model model = new Model(kind);
        Set<Integer> known = new HashSet<>();
        for (int event = 0; event < 25; event++) {
            Operation operation = Operations.random(random, kind, NAMES);
            model.update(0, known, operation, Set.copyOf(known));
            replica.update(operation, replica.context());
            known.add(event);
        }
        checkBelow(random, replica, List.of(), kind, model.value(known));
    }

    private static void checkBelow(Random random, Replica replica, List<Field> path, Kind kind, List<Element> value) {
        List<Child> children = new ArrayList<>();
        for (Element element : value) {
            if (element.depth() == 0) children.add(new Child(element.field(), new ArrayList<>()));
            children.getLast().elements.add(element);
        }
        for (int i = 0; i < (path.isEmpty() ? 8 : 1); i++) {
            checkNamed(random, replica, path, kind, children);
            checkPages(random, replica, path, children);
        }
        for (Child child : children) {
            if (!child.field.kind().hasChildren()) continue;
            List<Element> nested = child.elements.stream()
                    .skip(1)
                    .map(element -> new Element(element.depth() - 1, element.field(), element.payload()))
                    .toList();
            checkBelow(
                    random,
                    replica,
                    Stream.concat(path.stream(), Stream.of(child.field)).toList(),
                    child.field.kind(),
                    nested);
        }
    }

    private static void checkNamed(Random random, Replica replica, List<Field> path, Kind kind, List<Child> children) {
        List<Field> wanted = Operations.some(
                random.nextInt(12),
                () -> new Field(
                        pick(random, NAMES), kind == Kind.MAP ? pick(random, Operations.FIELD_KINDS) : Kind.MEMBER));
        Traversal traversal =
                new Traversal(replica.rows, replica.kind, new Selection(path, new Selection.Named(wanted)));
        assertThat(traversal.found()).isTrue();
        assertThat(traversal.tally().children()).isEqualTo(children.size());
        assertThat(read(random, traversal))
                .isEqualTo(flatten(children.stream().filter(child -> wanted.contains(child.field))));
    }

    private static void checkPages(Random random, Replica replica, List<Field> path, List<Child> children) {
        Bytes start = random.nextBoolean() ? null : pick(random, NAMES);
        Bytes end = random.nextBoolean() ? null : pick(random, NAMES);
        boolean reverse = random.nextBoolean();
        int pageSize = pick(random, List.of(1, 2, 5, Selection.Range.UNLIMITED));
        List<Child> left = new ArrayList<>(children);
        left.removeIf(child -> start != null && child.field.name().compareTo(start) < 0);
        left.removeIf(child -> end != null && child.field.name().compareTo(end) > 0);
        if (reverse) Collections.reverse(left);
        Bytes continuation = null;
        do {
            Traversal page = new Traversal(
                    replica.rows,
                    replica.kind,
                    new Selection(path, new Selection.Range(start, end, reverse, pageSize, continuation)));
            List<Child> expected = left.subList(0, Math.min(pageSize, left.size()));
            assertThat(read(random, page)).isEqualTo(flatten(expected.stream()));
            expected.clear();
            continuation = page.continuation();
            assertThat(continuation == null).isEqualTo(left.isEmpty());
        } while (continuation != null);
    }

    private static List<Element> read(Random random, Traversal traversal) {
        return Replica.readAll(traversal, pick(random, List.of(1, 100, Integer.MAX_VALUE)));
    }

    private static List<Element> flatten(Stream<Child> children) {
        return children.flatMap(child -> child.elements.stream()).toList();
    }

    @Test
    void aScalarIsHandedOutOnce() {
        Replica counter = new Replica(0, Kind.COUNTER);
        counter.update(new Operation.Increment(3));
        Traversal traversal = new Traversal(counter.rows, Kind.COUNTER, Selection.ALL);
        assertThat(traversal.isDone()).isFalse();
        assertThat(traversal.next(1)).hasSize(1);
        assertThat(traversal.isDone()).isTrue();
        assertThat(traversal.next(1)).isEmpty();
    }

    @Test
    void anAbsentPathIsNotFound() {
        Replica map = new Replica(0, Kind.MAP);
        map.update(in(field("a", Kind.SET), members("+x")));
        Traversal traversal =
                new Traversal(map.rows, Kind.MAP, new Selection(List.of(field("a", Kind.MAP)), Selection.Range.ALL));
        assertThat(traversal.found()).isFalse();
        assertThat(Replica.readAll(traversal, 1)).isEmpty();
    }

    @Test
    void aSelectionThatDoesNotFitIsRefused() {
        Field set = field("s", Kind.SET);
        assertRefused(Kind.SET, List.of(set), Selection.Range.ALL, "a path leads through maps");
        assertRefused(Kind.MAP, List.of(field("c", Kind.COUNTER)), Selection.Range.ALL, "a path leads through maps");
        assertRefused(Kind.MAP, Collections.nCopies(33, field("m", Kind.MAP)), Selection.Range.ALL, "32 deep");
        assertRefused(Kind.SET, List.of(), new Selection.Named(List.of(set)), "a set has members");
        assertRefused(Kind.COUNTER, List.of(), new Selection.Named(List.of(set)), "no parts");
        assertRefused(Kind.SET, List.of(), new Selection.Range(null, null, false, 0, null), "max_results");
        for (Kind kind : List.of(Kind.MAP, Kind.SET)) {
            for (Bytes garbage : List.of(Bytes.EMPTY, Bytes.utf8("junk"), Operations.bytes('a', 0, 77)))
                assertRefused(kind, List.of(), new Selection.Range(null, null, false, 1, garbage), "continuation");
        }
    }

    private static void assertRefused(Kind kind, List<Field> path, Selection.Children children, String cause) {
        assertThatThrownBy(() -> new Traversal(new PlainRows(), kind, new Selection(path, children)))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(cause);
    }
}
