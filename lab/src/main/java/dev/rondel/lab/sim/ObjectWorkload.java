package dev.rondel.lab.sim;

import dev.rondel.crdt.Dot;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.StoredObject;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Items are siblings. Each must keep one dot, which no other has. */
final class ObjectWorkload extends ItemWorkload {
    private final Map<Dot, String> itemsByDot = new HashMap<>();
    private final Map<String, Dot> dotsByItem = new HashMap<>();

    ObjectWorkload(Scenario run, Key key) {
        super(run, key);
    }

    @Override
    Pending<Bytes> add(SimClient client, String item) {
        return client.put(key, item);
    }

    @Override
    void read(@Nullable Bytes atLeast, @Nullable String item, Consumer<Seen> then) {
        run.send(client -> client.atLeast(atLeast).get(key), object -> {
            for (StoredObject.Sibling sibling : object.siblings()) {
                if (!sibling.content().deleted())
                    checkDot(sibling.dot(), sibling.content().value().toUtf8());
            }
            then.accept(new Seen(object.vclock(), new TreeSet<>(SimClient.values(object))));
        });
    }

    private void checkDot(Dot dot, String item) {
        Scenario.check(itemsByDot.computeIfAbsent(dot, unused -> item).equals(item), () -> dot + " was issued twice");
        Scenario.check(dotsByItem.computeIfAbsent(item, unused -> dot).equals(dot), () -> item + " has two dots");
    }

    @Override
    Set<String> itemsAt(SimNode replica) {
        return new TreeSet<>(replica.localSiblings(key));
    }

    @Override
    void remove(Seen seen, boolean isWholeValue) {
        if (isWholeValue) {
            removing(seen, client -> client.delete(key, seen.context()), context -> {});
            return;
        }
        String item = newItem();
        removing(seen, client -> client.put(key, item, seen.context()), context -> added(item, context));
    }
}
