package dev.rondel.vnode.protocol;

import dev.rondel.crdt.Dot;
import dev.rondel.crdt.Summary;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.StoredObject;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.Copy;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.shard.ShardKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Shows an operator what each replica holds of a key. It only asks, so what it shows is not changed by the looking. */
public final class Inspector {
    private static final long PATIENCE_MILLIS = 2000;

    public enum State {
        /** Holds all that any replica that answered does. */
        CURRENT,
        /** Lacks something that another holds. */
        BEHIND,
        /** Holds nothing of the key. */
        ABSENT,
        UNREACHABLE,
        /** Was reachable, but gave no answer. */
        SILENT,
        /** Was not asked, as the layer of transactions keeps this key. */
        REACHABLE
    }

    /** One replica of the value, or of one of its shards. */
    public record Place(
            int partition,
            NodeId node,
            boolean isPrimary,
            State state,
            Summary summary,
            List<StoredObject.Sibling> siblings) {
        public boolean holds(Dot dot) {
            return siblings.stream().anyMatch(held -> held.dot().equals(dot));
        }

        /** Whether this replica has seen the write and has since dropped it for a later one. */
        public boolean hasReplaced(Dot dot) {
            return summary.context().contains(dot) && !holds(dot);
        }
    }

    private record Target(ValueId id, NodeId node) {}

    private final Parts parts;
    private final Site site;

    Inspector(Parts parts) {
        this.parts = parts;
        this.site = parts.site();
    }

    public void inspect(ValueId id, Consumer<List<Place>> then) {
        boolean isAsked = !id.props().isTransactional();
        List<Target> targets = new ArrayList<>();
        for (ValueId stored : storedAs(id)) {
            Preference reachable = Preference.reachable(site, stored, id.props().nVal(), isAsked);
            Stream.concat(site.keepers(stored).stream(), reachable.standIns().stream())
                    .distinct()
                    .forEach(node -> targets.add(new Target(stored, node)));
        }
        Gather.<Target, Optional<Copy>>some(
                isAsked ? targets : List.of(),
                this::ask,
                (answers, failure) -> then.accept(
                        targets.stream().map(target -> place(target, answers)).toList()));
    }

    private List<ValueId> storedAs(ValueId id) {
        if (!ShardKeys.isHashed(id.props())) return List.of(id);
        return IntStream.range(0, id.props().shards())
                .mapToObj(number -> ShardKeys.shard(site, id, number))
                .toList();
    }

    private void ask(Target target, Reply<Optional<Copy>> reply) {
        ValueId id = target.id();
        Request.Probe probe = new Request.Probe(id.key(), Request.Probe.UNKNOWN, !holdsObjects(id));
        parts.calls().call(target.node(), id.partition(), probe, site.loop().nowMillis() + PATIENCE_MILLIS, reply);
    }

    private Place place(Target target, Map<Target, Optional<Copy>> answers) {
        ValueId id = target.id();
        Copy copy = answers.getOrDefault(target, Optional.empty()).orElse(Copy.ABSENT);
        List<StoredObject.Sibling> siblings = copy.rows() == null || !holdsObjects(id)
                ? List.of()
                : copy.open().siblings().stream()
                        .map(entry -> new StoredObject.Sibling(entry.dot(), Content.decode(entry.payload())))
                        .toList();
        return new Place(
                id.partition(),
                target.node(),
                site.keepers(id).contains(target.node()),
                stateOf(target, copy, answers),
                copy.summary(),
                siblings);
    }

    private State stateOf(Target target, Copy copy, Map<Target, Optional<Copy>> answers) {
        if (!answers.containsKey(target)) {
            if (!site.cluster().isReachable(target.node())) return State.UNREACHABLE;
            return target.id().props().isTransactional() ? State.REACHABLE : State.SILENT;
        }
        if (copy.context().isEmpty()) return State.ABSENT;
        boolean lacksSome = answers.entrySet().stream()
                .filter(other -> other.getKey().id().key().equals(target.id().key()))
                .flatMap(other -> other.getValue().stream())
                .anyMatch(other -> other.addsTo(copy.summary()));
        return lacksSome ? State.BEHIND : State.CURRENT;
    }

    private static boolean holdsObjects(ValueId id) {
        return id.props().dataType() == null;
    }
}
