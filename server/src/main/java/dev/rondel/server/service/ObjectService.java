package dev.rondel.server.service;

import static dev.rondel.vnode.protocol.Tokens.NOTHING_SEEN;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.rondel.config.BucketProps;
import dev.rondel.config.DataType;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Loop;
import dev.rondel.server.service.Siblings.Version;
import dev.rondel.server.stats.Stats;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.StoredObject;
import dev.rondel.vnode.WriteOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Get, put and delete. */
public final class ObjectService {
    private static final int MAX_METADATA_BYTES = 1 << 20;

    /** Each entry counts for this much more, so that empty ones are limited too. */
    private static final int ENTRY_BYTES = 16;

    private static final StoredObject NOTHING = new StoredObject(null, List.of(), false);

    /** A put. With {@code asis} it does nothing if its vclock is the current one. */
    public record Put(
            Content content, @Nullable Bytes vclock, Conditions conditions, boolean asis, boolean returnBody) {}

    private final Loop loop;
    private final Calls calls;
    private final VersionedKeys versioned;
    private final PropertyService properties;
    private final Stats stats;
    private final Limits limits;

    ObjectService(
            Loop loop, Calls calls, VersionedKeys versioned, PropertyService properties, Stats stats, Limits limits) {
        this.loop = loop;
        this.calls = calls;
        this.versioned = versioned;
        this.properties = properties;
        this.stats = stats;
        this.limits = limits;
    }

    public CompletableFuture<Siblings> get(Key key, Options options) {
        BucketProps props = properties.forObject(key);
        CompletableFuture<Siblings> read = props.isTransactional()
                ? versioned.get(key, props, options)
                : calls.get(key, options.forRead(props)).thenApply(stored -> siblings(stored, props));
        return read.thenApply(found -> {
            if (found.isLive())
                stats.objectRead(found.valueBytes(), found.versions().size());
            return found;
        });
    }

    /** Gives the resulting siblings if the put asks for them, or they cost nothing. */
    public CompletableFuture<Optional<Siblings>> put(Key key, Put put, Options options) {
        BucketProps props = properties.forObject(key);
        DataType dataType = props.dataType();
        if (dataType != null) {
            throw RequestException.invalid("bucket type '%s' holds the data type %s; use a data type update, not a put"
                    .formatted(key.bucket().type(), dataType.word()));
        }
        Indexes.checkSize(key, put.content.indexes());
        Content content = toStore(put.content);
        Bytes vclock = Options.unlessEmpty(put.vclock);
        if (props.isTransactional())
            return versioned
                    .put(key, content, vclock, put.conditions, props, options)
                    .thenApply(Optional::of);
        WriteOptions write = options.forWrite(props);
        if (put.conditions.isEmpty() && !put.asis) return store(key, props, content, vclock, write, put.returnBody);

        return calls.get(key, options.forRead(props))
                .exceptionally(thrown -> {
                    // As in Riak, "only if absent" lets the write through when the read fails. Overload may mean a
                    // large value.
                    RequestException failure = RequestException.of(thrown);
                    if (put.conditions.asksOnlyNoneMatch() && !failure.isOverload()) return NOTHING;
                    throw failure;
                })
                .thenCompose(stored -> {
                    Siblings current = siblings(stored, props);
                    put.conditions.check(current);
                    if (put.asis && current.vclock().equals(vclock)) {
                        return completedFuture(put.returnBody ? Optional.of(current) : Optional.empty());
                    }
                    // Creating a key replaces the tombstones just read, and no value that the read missed.
                    Bytes seen = vclock == null && !current.isLive()
                            ? Objects.requireNonNullElse(stored.vclock(), NOTHING_SEEN)
                            : vclock;
                    return store(key, props, content, seen, write, put.returnBody);
                });
    }

    /** Gives false if no vclock was sent and there was nothing to delete. */
    public CompletableFuture<Boolean> delete(
            Key key, @Nullable Bytes sentVclock, Conditions conditions, Options options) {
        BucketProps props = properties.forObject(key);
        Bytes vclock = Options.unlessEmpty(sentVclock);
        if (props.isTransactional()) return versioned.delete(key, vclock, conditions, props, options);
        WriteOptions write = options.forDelete(props);
        if (vclock != null && conditions.isEmpty()) {
            return remove(key, props, props.dataType() != null, vclock, write);
        }
        return calls.get(key, options.forReadToDelete(props)).thenCompose(stored -> {
            Siblings current = siblings(stored, props);
            conditions.check(current);
            if (vclock == null && !current.isLive()) return completedFuture(false);
            boolean clears = props.dataType() != null || stored.holdsDataType();
            return remove(key, props, clears, vclock != null ? vclock : current.vclock(), write);
        });
    }

    private CompletableFuture<Boolean> remove(
            Key key, BucketProps props, boolean clears, Bytes vclock, WriteOptions write) {
        CompletableFuture<Bytes> removed = clears
                ? calls.update(key, Kinds.of(props), new Operation.Clear(), vclock, write)
                : calls.put(key, Content.tombstone(loop.wallMicros()), vclock, write);
        return removed.thenApply(_ -> true);
    }

    private CompletableFuture<Optional<Siblings>> store(
            Key key,
            BucketProps props,
            Content content,
            @Nullable Bytes vclock,
            WriteOptions write,
            boolean returnBody) {
        CompletableFuture<Bytes> stored = calls.put(key, content, vclock, write);
        if (!returnBody) return stored.thenApply(_ -> Optional.empty());
        return stored.thenCompose(
                        written -> RequestException.readBack(key, calls.get(key, Options.toReadBack(write, written))))
                .thenApply(result -> Optional.of(siblings(result, props)));
    }

    Content toStore(Content sent) {
        if (sent.value().length() > limits.maxObjectBytes())
            throw Errors.tooLarge(sent.value().length());
        checkMetadata(sent);
        return new Content(
                sent.value(),
                sent.contentType(),
                sent.charset(),
                sent.contentEncoding(),
                sent.links(),
                sent.userMeta(),
                Indexes.normalize(sent.indexes()),
                sent.deleted(),
                loop.wallMicros());
    }

    private static void checkMetadata(Content sent) {
        long bytes = lengthOf(sent.contentType()) + lengthOf(sent.charset()) + lengthOf(sent.contentEncoding());
        for (Content.Pair pair : sent.userMeta()) bytes += ENTRY_BYTES + lengthOf(pair.key()) + lengthOf(pair.value());
        for (Content.Link link : sent.links())
            bytes += ENTRY_BYTES + lengthOf(link.bucket()) + lengthOf(link.key()) + lengthOf(link.tag());
        if (bytes <= MAX_METADATA_BYTES) return;
        throw RequestException.invalid("an object's metadata and links may take at most %d bytes; these take %d"
                .formatted(MAX_METADATA_BYTES, bytes));
    }

    private static long lengthOf(@Nullable Bytes bytes) {
        return bytes == null ? 0 : bytes.length();
    }

    private static Siblings siblings(StoredObject stored, BucketProps props) {
        Bytes vclock = Objects.requireNonNullElse(stored.vclock(), Bytes.EMPTY);
        List<Version> versions = new ArrayList<>(stored.siblings().size() + 1);
        for (StoredObject.Sibling sibling : stored.siblings()) {
            versions.add(new Version(Tokens.vtag(sibling.dot()), sibling.content()));
        }
        if (stored.holdsDataType()) versions.add(new Version(Tokens.vtag(vclock), standIn(Kinds.of(props))));
        return new Siblings(vclock, versions, 0);
    }

    /** Lets a client get a data type's vclock, as some do before they delete. */
    static Content standIn(Kind kind) {
        Bytes contentType = Bytes.utf8("application/riak_" + Kinds.word(kind));
        return new Content(Bytes.EMPTY, contentType, null, null, List.of(), List.of(), List.of(), false, 0);
    }
}
