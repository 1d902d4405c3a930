package dev.rondel.vnode.protocol;

import dev.rondel.ring.Cluster;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.Copy;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Asks every reachable member for its copy of a value, for the rare read that must know what no replica has. Copies
 * move only toward the primaries, so those are asked last, and a handoff cannot carry one past the count.
 */
final class Census {
    private final Parts parts;
    private final ValueId id;
    private final long deadline;
    private final Predicate<Read.Answer> isEnough;
    private final BiConsumer<List<Read.Answer>, @Nullable Failure> then;
    private final List<Read.Answer> answers = new ArrayList<>();
    private @Nullable Failure failure;
    private boolean done;

    /** Gives the answers, and a failure if a member that is still reachable gave none. One that is enough ends it. */
    Census(
            Parts parts,
            ValueId id,
            long deadline,
            Predicate<Read.Answer> isEnough,
            BiConsumer<List<Read.Answer>, @Nullable Failure> then) {
        this.parts = parts;
        this.id = id;
        this.deadline = deadline;
        this.isEnough = isEnough;
        this.then = then;
    }

    void start() {
        List<NodeId> primaries = parts.site().primaries(id);
        List<NodeId> others = parts.site().cluster().state().members().stream()
                .map(Member::node)
                .filter(node -> !primaries.contains(node))
                .toList();
        ask(others, false, () -> ask(primaries, true, this::finish));
    }

    private void ask(List<NodeId> nodes, boolean arePrimaries, Runnable next) {
        Cluster cluster = parts.site().cluster();
        Request.Probe probe = new Request.Probe(id.key(), Request.Probe.UNKNOWN, false);
        Gather.<NodeId, Optional<Copy>>some(
                nodes.stream().filter(cluster::isReachable).toList(),
                (node, reply) -> parts.calls()
                        .call(
                                node,
                                id.partition(),
                                probe,
                                deadline,
                                Reply.of(
                                        copy -> {
                                            count(new Read.Answer(node, arePrimaries, copy.orElseThrow()));
                                            reply.ok(copy);
                                        },
                                        silence -> {
                                            if (cluster.isReachable(node)) failure = silence;
                                            reply.failed(silence);
                                        })),
                (copies, anyFailure) -> {
                    if (!done) next.run();
                });
    }

    private void count(Read.Answer answer) {
        if (done) return;
        answers.add(answer);
        if (isEnough.test(answer)) finish();
    }

    private void finish() {
        done = true;
        then.accept(answers, failure);
    }
}
