package dev.rondel.ring;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Says where keys live: a fixed number of partitions, each with an ordered list of all the members. Immutable. */
public final class Ring {
    private static final int MIN_SIZE = 8;
    private static final int MAX_SIZE = 1024;
    private static final int MAX_READY_PREFIX = 8;

    private final List<NodeId> members;
    // prefixes.get(p).get(n) is the first n nodes of partition p, made once so that requests allocate nothing.
    private final List<List<List<NodeId>>> prefixes;
    private final List<List<NodeId>> lists;
    private final int shift;

    Ring(List<List<NodeId>> preferenceLists) {
        members = preferenceLists.get(0).stream().sorted().toList();
        lists = preferenceLists.stream().map(List::copyOf).toList();
        prefixes = lists.stream().map(Ring::prefixesOf).toList();
        shift = Long.SIZE - Integer.numberOfTrailingZeros(preferenceLists.size());
    }

    /** A ring that one node owns whole. */
    public static Ring of(int size, NodeId owner) {
        if (!isSize(size)) {
            throw new IllegalArgumentException(
                    "ring size %d is not a power of two from %d to %d".formatted(size, MIN_SIZE, MAX_SIZE));
        }
        return new Ring(Collections.nCopies(size, List.of(owner)));
    }

    static boolean isSize(int size) {
        return size >= MIN_SIZE && size <= MAX_SIZE && Integer.bitCount(size) == 1;
    }

    public int size() {
        return prefixes.size();
    }

    /** In name order. */
    public List<NodeId> members() {
        return members;
    }

    public int partitionOf(Bytes key) {
        return (int) (key.hash64() >>> shift);
    }

    /** Every member once: the primaries, then the fallbacks in the order they stand in. */
    public List<NodeId> preferenceList(int partition) {
        return lists.get(partition);
    }

    /** The first {@code nVal} of the preference list, or all of it in a smaller cluster. */
    public List<NodeId> primaries(int partition, int nVal) {
        int length = Math.min(nVal, members.size());
        return length <= MAX_READY_PREFIX
                ? prefixes.get(partition).get(length)
                : lists.get(partition).subList(0, length);
    }

    /** How many partitions have the node as a primary. */
    public int vnodeCount(NodeId node, int nVal) {
        return (int) IntStream.range(0, size())
                .filter(partition -> primaries(partition, nVal).contains(node))
                .count();
    }

    /** A vnode that must be filled before a new ring takes over. */
    public record Move(int partition, NodeId to) {}

    public List<Move> movesTo(Ring next, int nVal) {
        List<Move> moves = new ArrayList<>();
        for (int partition = 0; partition < size(); partition++) {
            for (NodeId node : next.primaries(partition, nVal)) {
                if (!primaries(partition, nVal).contains(node)) moves.add(new Move(partition, node));
            }
        }
        return moves;
    }

    static Ring decode(Decoder in) {
        List<NodeId> members = in.list(NodeId::decode);
        List<List<Integer>> lists = in.list(list -> list.list(Decoder::smallVarint));
        List<Integer> everyone = IntStream.range(0, members.size()).boxed().toList();
        boolean isWhole = isSize(lists.size())
                && !members.isEmpty()
                && Set.copyOf(members).size() == members.size()
                && lists.stream()
                        .allMatch(list -> list.stream().sorted().toList().equals(everyone));
        if (!isWhole) throw new MalformedException("a ring has a wrong size, or does not list each member once");
        return new Ring(lists.stream()
                .map(list -> list.stream().map(members::get).toList())
                .toList());
    }

    void encode(Encoder out) {
        out.list(members, NodeId::encode).varint(size());
        Map<NodeId, Integer> numbers = new HashMap<>();
        members.forEach(node -> numbers.put(node, numbers.size()));
        for (List<NodeId> list : lists) out.list(list, (node, to) -> to.varint(requireNonNull(numbers.get(node))));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Ring that && lists.equals(that.lists);
    }

    @Override
    public int hashCode() {
        return lists.hashCode();
    }

    private static List<List<NodeId>> prefixesOf(List<NodeId> all) {
        return IntStream.rangeClosed(0, Math.min(all.size(), MAX_READY_PREFIX))
                .mapToObj(length -> List.copyOf(all.subList(0, length)))
                .toList();
    }
}
