package dev.rondel.client;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Makes one value of the siblings that concurrent writes left. */
@FunctionalInterface
public interface Resolver {
    /** Throws {@link SiblingsException} rather than lose a write. */
    Resolver REFUSE = siblings -> {
        throw new SiblingsException(siblings.size());
    };

    /** Keeps the sibling with the latest time, and loses the others. */
    Resolver LATEST = siblings -> Collections.max(siblings, Comparator.comparing(Content::lastModified));

    /** Is given two or more. */
    Content resolve(List<Content> siblings);
}
