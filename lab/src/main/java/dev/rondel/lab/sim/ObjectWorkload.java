package dev.rondel.lab.sim;

import dev.rondel.crdt.Dot;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.StoredObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Items are siblings. Each must keep one dot, which no other has. */
final class ObjectWorkload extends ItemWorkload {
    private final Map<Dot, String> itemsByDot = new HashMap<>();
    private final Map<String, Dot> dotsByItem = new HashMap<>();

    /** What each new item is put with. */
    private final @Nullable Bytes vclock;

    ObjectWorkload(Scenario run, Key key, @Nullable Bytes vclock) {
        super(run, key);
        this.vclock = vclock;
    }

    /** In a bucket with no type, only a put with a vclock must keep what it did not see. */
    static ObjectWorkload untyped(Scenario run) {
        Key key = SimCluster.key("default", "k");
        return new ObjectWorkload(
                run, key, run.anyNode().client().delete(key, null).get());
    }

    @Override
    Pending<Bytes> add(SimClient client, String item) {
        return client.putIndexed(key, item, vclock);
    }

    @Override
    void checkQueries(Set<String> items) {
        super.checkQueries(items);
        List<String> terms = run.insist(node -> node.client().terms(key.bucket(), 100));
        Scenario.check(terms.equals(List.copyOf(items)), () -> key + " holds " + items + " but is indexed as " + terms);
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
        Scenario.check(itemsByDot.computeIfAbsent(dot, _ -> item).equals(item), () -> dot + " was issued twice");
        Scenario.check(dotsByItem.computeIfAbsent(item, _ -> dot).equals(dot), () -> item + " has two dots");
    }

    @Override
    Set<String> itemsAt(SimNode replica) {
        return new TreeSet<>(replica.localSiblings(key));
    }

    @Override
    void remove(Seen seen, boolean isWholeValue) {
        if (isWholeValue) {
            removing(seen, client -> client.delete(key, seen.context()), _ -> {});
            return;
        }
        String item = newItem();
        removing(seen, client -> client.putIndexed(key, item, seen.context()), context -> added(item, context));
    }
}
