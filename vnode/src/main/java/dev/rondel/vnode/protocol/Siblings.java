package dev.rondel.vnode.protocol;

import dev.rondel.config.SiblingRule;
import dev.rondel.crdt.DotKernel;
import dev.rondel.crdt.Entry;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.StoredObject;
import dev.rondel.vnode.local.Copy;
import dev.rondel.vnode.local.Remains;
import java.util.ArrayList;
import java.util.List;

/** How a value's rows read as a Riak object. */
final class Siblings {
    private Siblings() {}

    static StoredObject read(List<Read.Answer> answers, SiblingRule rule) {
        for (Read.Answer answer : answers) {
            // Only data types are stored by reference, and merging one just to see if it is empty would cost too much.
            if (answer.copy().rows() == null) return ofDataType(answers);
        }
        DotKernel value = Read.join(answers);
        List<StoredObject.Sibling> siblings = new ArrayList<>(1);
        for (Entry entry : value.siblings())
            siblings.add(new StoredObject.Sibling(entry.dot(), Content.decode(entry.payload())));
        siblings.sort(StoredObject.Sibling.OLDEST_FIRST);
        boolean holdsDataType = value.summary().tally().children() > (siblings.isEmpty() ? 0 : 1);
        if (rule == SiblingRule.LAST_WRITE_WINS && siblings.size() > 1) siblings = List.of(siblings.getLast());
        return new StoredObject(Tokens.ofContext(value.context()), siblings, holdsDataType);
    }

    /** A copy that another has overtaken has no say in whether the value is live. */
    private static StoredObject ofDataType(List<Read.Answer> answers) {
        boolean isLive = answers.stream()
                .map(Read.Answer::copy)
                .anyMatch(copy -> copy.summary().tally().children() > 0
                        && answers.stream()
                                .noneMatch(other -> holdsNothing(other.copy())
                                        && other.copy().context().covers(copy.context())));
        return new StoredObject(Tokens.ofContext(Read.unionOf(answers)), List.of(), isLive);
    }

    /** Whether the copy is absent, deleted or all tombstones. */
    static boolean holdsNothing(Copy copy) {
        if (copy.rows() == null) return copy.summary().tally().children() == 0;
        return Remains.holdsNothing(copy.summary(), copy.open().rows());
    }
}
