package dev.rondel.vnode.protocol;

import dev.rondel.vnode.Failure;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import org.jspecify.annotations.Nullable;

/**
 * Judges a read's answers when some came from primaries that are still filling. Such a primary may lack even what it
 * once acknowledged, so what it holds is used, but it cannot stand in a quorum for one that is whole.
 */
final class Trust {
    private final Site site;
    private final ValueId id;
    private final ReadOptions options;
    private int wholeAnswers;
    private boolean hasFillingAnswer;
    private boolean hasSeenValue;

    Trust(Site site, ValueId id, ReadOptions options) {
        this.site = site;
        this.id = id;
        this.options = options;
    }

    void add(Read.Answer answer) {
        hasSeenValue |= !answer.copy().context().isEmpty();
        if (!answer.isPrimary()) return;
        if (site.isFilling(answer.node(), id)) hasFillingAnswer = true;
        else wholeAnswers++;
    }

    /** Whether more replicas must be heard, if there are any. Slow ones are waited for only while the key looks absent. */
    boolean wantsMore(int prompt, int slow) {
        return hasFillingAnswer
                && wholeAnswers < Math.max(1, Math.max(options.r(), options.pr()))
                && prompt + (hasSeenValue ? 0 : slow) > 0;
    }

    /** Why the answers are not enough, once no more will come. */
    @Nullable
    Failure objection() {
        if (!hasFillingAnswer) return null;
        long whole = site.cluster().state().ring().primaries(id.partition(), options.nVal()).stream()
                .filter(node -> site.cluster().state().member(node) != null && !site.isFilling(node, id))
                .count();
        if (wholeAnswers < Math.min(whole, options.pr()))
            return Failure.of(Failure.Reason.PR_UNSATISFIED, options.pr(), wholeAnswers);
        int needed = options.sloppy() ? (hasSeenValue ? 0 : 1) : options.r();
        if (wholeAnswers >= Math.min(whole, needed)) return null;
        return Failure.of(
                Failure.Reason.UNAVAILABLE,
                "the replicas that answered are still being filled, and the others cannot be reached");
    }
}
