package dev.rondel.vnode.protocol;

import dev.rondel.config.NodeSettings;
import dev.rondel.config.SiblingRule;
import dev.rondel.crdt.Actor;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Delta;
import dev.rondel.crdt.Draft;
import dev.rondel.crdt.Entry;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns updates into deltas, on a working copy of this node's value. It stores nothing. */
final class Drafting {
    /** Room beyond the limit on an object's size for its metadata and context. */
    private static final long METADATA_BYTES = 1 << 20;

    /** A small update can make a large delta, so a loan ends with the one that passes this. */
    private static final int MAX_LENT_BYTES = 1 << 20;

    final LocalValue value;
    private final Parts parts;
    private final Site site;
    private final Actor actor;

    Drafting(Parts parts, ValueId id) {
        this.parts = parts;
        site = parts.site();
        parts.shedIfDiskLags();
        value = parts.values().open(id);
        actor = parts.values().authors().actorFor(value);
    }

    /** After an exception the working copy is spoilt. */
    Bytes draft(Update update) {
        ValueId id = value.id();
        List<Entry> siblingsBefore =
                update.kind() == Kind.OBJECT ? value.kernel().siblings() : List.of();
        Delta delta = Draft.apply(
                value.kernel(),
                actor,
                update,
                site.loop().wallMicros(),
                id.props().hllPrecision());
        checkLimits(siblingsBefore.size());
        if (id.props().siblingRule() == SiblingRule.LAST_WRITE_WINS) countDropped(siblingsBefore, update.context());
        return delta.encode();
    }

    /** Drafts the first update for another node, and as many after it as it can. The rest must be asked for again. */
    Answers.Drafts lend(List<Update> updates) {
        String refusal = site.store().refusal();
        if (refusal != null) throw FailedException.unavailable(site.self() + ": " + refusal);
        List<Bytes> deltas = new ArrayList<>();
        CausalContext dots = CausalContext.EMPTY;
        long bytes = 0;
        try {
            while (deltas.size() < updates.size() && bytes < MAX_LENT_BYTES) {
                Bytes delta = draft(updates.get(deltas.size()));
                deltas.add(delta);
                dots = dots.with(Delta.dotOf(delta));
                bytes += delta.length();
            }
        } catch (RefusedException | FailedException refused) {
            if (deltas.isEmpty()) throw refused;
        }
        parts.loans().lend(value.id().key(), actor, dots, Write.patienceMillis(bytes));
        return new Answers.Drafts(site.fence().round(), deltas);
    }

    /** A write that leaves the value no worse than it found it passes, so that a value over a limit can be mended. */
    private void checkLimits(int siblingsBefore) {
        NodeSettings settings = site.settings();
        if (!value.isEmbedded() || parts.values().outgrows(value.id(), value.kernel())) return;
        long bytes = value.kernel().summary().tally().bytes();
        if (bytes > settings.maxObjectBytes() + METADATA_BYTES
                && bytes > value.summary().tally().bytes()) {
            throw new FailedException(Failure.of(Failure.Reason.TOO_LARGE, settings.maxObjectBytes(), bytes));
        }
        if (siblingsBefore < settings.maxSiblings()) return;
        int siblings = value.kernel().siblings().size();
        if (siblings > siblingsBefore) {
            throw new FailedException(Failure.of(Failure.Reason.TOO_MANY_SIBLINGS, settings.maxSiblings(), siblings));
        }
    }

    private void countDropped(List<Entry> replaced, @Nullable CausalContext seen) {
        long unseen = replaced.stream()
                .filter(entry -> seen == null || !seen.contains(entry.dot()))
                .count();
        site.counts().add(Counts.Event.WRITES_DROPPED, unseen);
    }
}
