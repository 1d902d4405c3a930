package dev.rondel.server.service;

import static dev.rondel.server.service.RequestException.invalid;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.query.Search;
import dev.rondel.vnode.query.TermFilter;
import dev.rondel.vnode.query.Window;
import java.util.Base64;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An index query as a client sent it, not yet checked. Each field that is null was left out. */
public final class IndexQuery {
    private static final Bytes KEY = Bytes.utf8("$key");
    private static final Bytes BUCKET = Bytes.utf8("$bucket");

    public boolean returnTerms;
    public @Nullable Bytes regex;
    public @Nullable Long maxResults;
    public @Nullable Bytes continuation;
    public @Nullable Bytes coverContext;
    /** Zero for none. */
    public long timeoutMillis;

    private final BucketId bucket;
    private final Bytes index;
    private final boolean isRange;
    private final @Nullable Bytes min;
    private final @Nullable Bytes max;

    private IndexQuery(BucketId bucket, Bytes index, boolean isRange, @Nullable Bytes min, @Nullable Bytes max) {
        this.bucket = bucket;
        this.index = Indexes.lowerCase(index);
        this.isRange = isRange;
        this.min = min;
        this.max = max;
    }

    public static IndexQuery equalTo(BucketId bucket, Bytes index, @Nullable Bytes term) {
        return new IndexQuery(bucket, index, false, term, term);
    }

    public static IndexQuery between(BucketId bucket, Bytes index, @Nullable Bytes min, @Nullable Bytes max) {
        return new IndexQuery(bucket, index, true, min, max);
    }

    public BucketId bucket() {
        return bucket;
    }

    /** Whether it asks one of the two indexes that every object is in. */
    public boolean isOnKeys() {
        return index.equals(KEY) || index.equals(BUCKET);
    }

    public boolean showsTerms() {
        return returnTerms && isRange && !isOnKeys();
    }

    Search search() {
        if (index.equals(BUCKET)) return Search.keys(bucket, null, null, filter());
        if (min == null || max == null)
            throw refusal(isRange ? "it needs both range_min and range_max" : "it needs a key");
        if (index.equals(KEY)) return Search.keys(bucket, min, max, filter());
        if (regex != null && index.toUtf8().endsWith("_int"))
            throw invalid("Can not use term regular expression in integer query");
        return Search.terms(bucket, index, term(min), term(max), filter());
    }

    Window window() {
        if (maxResults != null && maxResults < 1) throw invalid("max_results must be at least 1");
        Bytes context = Options.unlessEmpty(coverContext);
        return new Window(
                context == null ? null : QueryService.sliceOf(context),
                resumption(),
                Objects.requireNonNullElse(maxResults, Window.UNLIMITED),
                timeoutMillis);
    }

    static Bytes asText(Bytes continuation) {
        return Bytes.wrap(Base64.getEncoder().encode(continuation.toArray()));
    }

    private @Nullable Bytes resumption() {
        Bytes text = Options.unlessEmpty(continuation);
        try {
            return text == null ? null : Bytes.wrap(Base64.getDecoder().decode(text.toArray()));
        } catch (IllegalArgumentException e) {
            throw invalid("Invalid continuation: it is not base64");
        }
    }

    private Bytes term(Bytes sent) {
        try {
            return Indexes.normalize(index, sent).value();
        } catch (RequestException problem) {
            throw refusal(problem.text());
        }
    }

    private @Nullable TermFilter filter() {
        if (regex == null) return null;
        try {
            return new TermFilter(regex);
        } catch (IllegalArgumentException e) {
            throw invalid("Invalid term regular expression " + Errors.binary(regex) + ": " + e.getMessage());
        }
    }

    private RequestException refusal(String problem) {
        return invalid((isRange ? "Invalid range query: " : "Invalid equality query: ") + problem);
    }
}
