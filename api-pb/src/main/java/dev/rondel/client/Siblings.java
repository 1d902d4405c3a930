package dev.rondel.client;

import dev.rondel.pb.RpbGetResp;
import java.util.List;
import java.util.Optional;

/**
 * What a read of an object found.
 *
 * @param values none if the key is absent or deleted, and several after concurrent writes
 * @param context a write made with it replaces all of these
 */
public record Siblings(List<Content> values, Context context) {
    static Siblings of(RpbGetResp reply) {
        return new Siblings(
                reply.getContentList().stream()
                        .filter(content -> !content.getDeleted())
                        .map(Content::new)
                        .toList(),
                new Context(reply.getVclock()));
    }

    public boolean isFound() {
        return !values.isEmpty();
    }

    /** The value, if any. Throws {@link SiblingsException} if there are several. */
    public Optional<Content> value() {
        return resolve(Resolver.REFUSE);
    }

    public Optional<Content> resolve(Resolver resolver) {
        return values.size() > 1
                ? Optional.of(resolver.resolve(values))
                : values.stream().findFirst();
    }
}
