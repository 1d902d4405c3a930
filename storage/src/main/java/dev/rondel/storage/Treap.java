package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An immutable sorted map whose versions share their nodes. Its shape depends on its keys alone. */
final class Treap<V> {
    private record Node<V>(
            Bytes key,
            V value,
            long priority,
            @Nullable Node<V> left,
            @Nullable Node<V> right) {
        Node<V> with(@Nullable Node<V> newLeft, @Nullable Node<V> newRight) {
            return new Node<>(key, value, priority, newLeft, newRight);
        }
    }

    private final @Nullable Node<V> root;

    Treap() {
        this(null);
    }

    private Treap(@Nullable Node<V> root) {
        this.root = root;
    }

    @Nullable
    V get(Bytes key) {
        Node<V> node = root;
        while (node != null) {
            int order = key.compareTo(node.key);
            if (order == 0) return node.value;
            node = order < 0 ? node.left : node.right;
        }
        return null;
    }

    Treap<V> with(Bytes key, V value) {
        return new Treap<>(insert(root, new Node<>(key, value, key.hash64(), null, null)));
    }

    private static <V> Node<V> insert(@Nullable Node<V> node, Node<V> leaf) {
        if (node == null) return leaf;
        int order = leaf.key.compareTo(node.key);
        if (order == 0) return leaf.with(node.left, node.right);
        // The key is not below this node, as it would have the same priority there.
        if (leaf.priority > node.priority) return leaf.with(below(node, leaf.key), atOrAbove(node, leaf.key));
        return order < 0
                ? node.with(insert(node.left, leaf), node.right)
                : node.with(node.left, insert(node.right, leaf));
    }

    Treap<V> without(Bytes key) {
        return get(key) == null ? this : without(key, key.append(0));
    }

    Treap<V> without(Bytes from, Bytes to) {
        return from.compareTo(to) >= 0 ? this : new Treap<>(join(below(root, from), atOrAbove(root, to)));
    }

    /** The entries from {@code from} up to but without {@code to}. */
    Iterator<Map.Entry<Bytes, V>> range(Bytes from, Bytes to, boolean reverse) {
        Deque<Node<V>> path = new ArrayDeque<>();
        descend(below(atOrAbove(root, from), to), reverse, path);
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return !path.isEmpty();
            }

            @Override
            public Map.Entry<Bytes, V> next() {
                Node<V> node = path.pop();
                descend(reverse ? node.left : node.right, reverse, path);
                return Map.entry(node.key, node.value);
            }
        };
    }

    private static <V> void descend(@Nullable Node<V> top, boolean reverse, Deque<Node<V>> path) {
        for (Node<V> node = top; node != null; node = reverse ? node.right : node.left) path.push(node);
    }

    private static <V> @Nullable Node<V> below(@Nullable Node<V> node, Bytes key) {
        if (node == null) return null;
        return node.key.compareTo(key) < 0 ? node.with(node.left, below(node.right, key)) : below(node.left, key);
    }

    private static <V> @Nullable Node<V> atOrAbove(@Nullable Node<V> node, Bytes key) {
        if (node == null) return null;
        return node.key.compareTo(key) < 0
                ? atOrAbove(node.right, key)
                : node.with(atOrAbove(node.left, key), node.right);
    }

    private static <V> @Nullable Node<V> join(@Nullable Node<V> low, @Nullable Node<V> high) {
        if (low == null) return high;
        if (high == null) return low;
        return low.priority > high.priority
                ? low.with(low.left, join(low.right, high))
                : high.with(join(low, high.left), high.right);
    }
}
