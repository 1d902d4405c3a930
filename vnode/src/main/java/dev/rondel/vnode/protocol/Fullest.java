package dev.rondel.vnode.protocol;

import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Picks the fullest of the replicas that answered a read, and has it fetch the few deltas that only the others have. */
final class Fullest {
    /** This node reads for itself unless it lacks more updates than could be in flight. */
    private static final long TOLERATED_LAG = 256;

    private Fullest() {}

    static void catchUp(
            Parts parts, ValueId id, List<Read.Answer> answers, long deadline, Reply<Replicas.Reader> reply) {
        Read.Answer reader = Collections.max(
                answers,
                Comparator.comparing(Read.Answer::isPrimary)
                        .thenComparingLong(answer -> fullness(parts.site(), answer)));
        Gather.<Read.Answer, Done>all(
                answers.stream()
                        .filter(other ->
                                !reader.copy().context().covers(other.copy().context()))
                        .toList(),
                (other, done) -> parts.calls()
                        .call(
                                reader.node(),
                                id.partition(),
                                new Request.Offer(
                                        id.key(),
                                        other.node(),
                                        false,
                                        other.copy().withoutRows()),
                                deadline,
                                done),
                Reply.of(all -> reply.ok(new Replicas.Reader(reader.node(), Read.unionOf(answers))), reply::failed));
    }

    private static long fullness(Site site, Read.Answer answer) {
        boolean isHandy = answer.node().equals(site.self()) && answer.copy().rows() == null;
        return answer.copy().context().dotCount() + (isHandy ? TOLERATED_LAG : 0);
    }
}
