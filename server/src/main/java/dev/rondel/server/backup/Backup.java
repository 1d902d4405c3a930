package dev.rondel.server.backup;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.protocol.Sessions;
import dev.rondel.vnode.shard.Reckoning;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes a backup: every distinct copy of every value that the members hold. Merging them is left to the restore, so a
 * write is in the backup if any member that was read had it. It keeps in memory the {@link Index} of one partition at a
 * time, and the keys of the hashed values, which are copied last and one by one.
 */
public final class Backup {
    private static final int KEYS_PER_READ = 256;
    private static final int RECORDS_PER_CHUNK = 32;
    private static final int MAX_FREEZES = 200;
    private static final int PAGES_PER_RENEWAL = 64;

    /** What a backup holds. {@code unread} names the members that it lacks, each with the reason. */
    public record Report(int number, long values, long bytesWritten, List<String> unread) {}

    private final Remote remote;
    private final Shelf shelf;
    private final BackupWriter writer;
    private final Consumer<String> progress;
    private final Survey survey;
    private final Map<NodeId, String> unread = new TreeMap<>();
    private final Index index;
    private final Set<Bytes> hashed = new TreeSet<>();
    private final long id = ThreadLocalRandom.current().nextLong();
    private long values;
    private long stillPages;

    private Backup(Remote remote, Shelf shelf, BackupWriter writer, Consumer<String> progress) throws IOException {
        this.remote = remote;
        this.shelf = shelf;
        this.writer = writer;
        this.progress = progress;
        index = new Index(shelf, writer);
        survey = remote.survey(null);
    }

    public static Report take(Remote remote, Path directory, Consumer<String> progress) throws IOException {
        try (Shelf shelf = new Shelf(directory);
                BackupWriter writer = new BackupWriter(shelf)) {
            return new Backup(remote, shelf, writer, progress).run();
        }
    }

    private Report run() throws IOException {
        String began = Instant.now().toString();
        if (survey.restoring() != null) throw new IOException("a restore into this cluster is unfinished");
        for (NodeId node : survey.unreachable()) giveUpOn(node, "it is unreachable");
        checkEnoughMembers();
        Manifest previous = previous();

        Bytes seal = remote.ask(null, Step.Op.SEAL).rest();
        if (previous != null) index.recall(previous.versions());
        copyVersions(new Decoder(seal).varint());
        Extent versions = index.write();

        List<Extent> partitions = new ArrayList<>();
        for (int part = 0; part <= survey.ringSize(); part++) {
            if (previous != null && previous.partitions().size() == survey.ringSize() + 1)
                index.recall(previous.partitions().get(part));
            if (part < survey.ringSize()) copyPartition(part);
            else for (Bytes key : hashed) copyHashed(key);
            values += index.keyCount();
            partitions.add(index.write());
        }
        writer.finish(new Manifest(began, newestSchema(), seal, versions, partitions));
        return new Report(writer.number(), values, writer.bytes(), List.copyOf(unread.values()));
    }

    /** Taken last and from the member that knows most, so that it has the type of every value that was copied. */
    private List<Bytes> newestSchema() throws IOException {
        NavigableMap<Long, NodeId> byEpoch = new TreeMap<>();
        for (NodeId node : survey.members())
            attempt(node, member -> byEpoch.put(remote.survey(member).epoch(), member));
        return remote.ask(byEpoch.lastEntry().getValue(), Step.Op.SCHEMA).list(Decoder::bytes);
    }

    private @Nullable Manifest previous() {
        try {
            return writer.number() == 1 ? null : shelf.manifest(writer.number() - 1);
        } catch (IOException damage) {
            progress.accept(damage.getMessage() + "; copying everything again");
            return null;
        }
    }

    /** Reads it again if the ring changed meanwhile, as copies may then have moved against the order of reading. */
    private void copyPartition(int partition) throws IOException {
        Bytes number = Step.encoded(out -> out.varint(partition));
        long readAt = -1;
        while (true) {
            Decoder order = remote.ask(null, Step.Op.ORDER, number);
            long ringVersion = order.varint();
            if (ringVersion == readAt) return;
            readAt = ringVersion;
            for (NodeId node : order.list(NodeId::decode)) attempt(node, member -> copyFrom(member, number, partition));
        }
    }

    private void copyFrom(NodeId node, Bytes number, int partition) throws IOException {
        // The whole list first, as its session would lapse while a large value is copied.
        List<Bytes> listed = new ArrayList<>();
        for (Page page = remote.page(node, Step.Op.LIST, number); page != null; page = remote.next(node, page))
            listed.addAll(page.items());
        List<Entry.Name> copies = new ArrayList<>();
        for (Bytes item : listed) {
            Entry.Name name = Entry.Name.decode(new Decoder(item));
            if (name.hash() == 0) hashed.add(name.key().compact());
            else copies.add(name);
        }
        List<Bytes> wanted = keysLacking(copies);
        for (int done = 0; done < wanted.size(); ) {
            Bytes keys = Step.listOf(wanted.subList(done, Math.min(wanted.size(), done + KEYS_PER_READ)));
            for (Page page = remote.page(node, Step.Op.READ, keys); page != null; page = remote.next(node, page)) {
                for (Bytes piece : page.items()) if (keep(piece)) done++;
                progress.accept("partition %d of %d: %d MB written"
                        .formatted(partition + 1, survey.ringSize(), writer.bytes() >> 20));
            }
        }
    }

    private List<Bytes> keysLacking(List<Entry.Name> copies) {
        return copies.stream()
                .filter(name -> !index.holds(name))
                .map(Entry.Name::key)
                .toList();
    }

    /** Starts again if a member is lost, as the others' copies may need some of that one's to be whole. */
    private void copyHashed(Bytes key) throws IOException {
        int unreadBefore;
        do {
            NavigableMap<NodeId, Outline> stills = freezeWhole(key);
            unreadBefore = unread.size();
            while (!stills.isEmpty()) {
                Map.Entry<NodeId, Outline> still = stills.pollFirstEntry();
                attempt(still.getKey(), member -> copyStill(member, still.getValue(), stills.keySet()));
            }
        } while (unread.size() > unreadBefore);
    }

    /**
     * Freezes the value on all members at once, until their copies together show no update in part. They do unless an
     * update outran the request to freeze. The first look only shows what a handoff must not carry past a later one.
     */
    private NavigableMap<NodeId, Outline> freezeWhole(Bytes key) throws IOException {
        Reckoning last = null;
        for (int tries = 0; tries < MAX_FREEZES; tries++) {
            NavigableMap<NodeId, Outline> stills = freeze(key);
            Reckoning all = stills.values().stream().map(Outline::reckoning).reduce(Reckoning.NONE, Reckoning::plus);
            if (last != null && all.isWholeAfter(last)) return stills;
            last = all;
        }
        throw new IOException(
                "no backup was made, as the shards of a hashed value could not be caught at one moment in %d tries"
                        .formatted(MAX_FREEZES));
    }

    private NavigableMap<NodeId, Outline> freeze(Bytes key) throws IOException {
        // Those of now, as the shards may have moved to nodes that joined since the backup began.
        List<NodeId> members = remote.survey(null).members().stream()
                .filter(node -> !unread.containsKey(node))
                .toList();
        Bytes request = Step.encoded(
                out -> out.list(members, NodeId::encode).fixed64(id).bytes(key));
        List<Bytes> answers = remote.ask(null, Step.Op.FREEZE_ALL, request).list(Decoder::bytes);
        NavigableMap<NodeId, Outline> stills = new TreeMap<>();
        for (int i = 0; i < members.size(); i++) {
            Decoder answer = new Decoder(answers.get(i));
            if (answer.bool()) stills.put(members.get(i), Outline.decode(answer));
            else {
                Failure failure = Failure.decode(answer);
                giveUpOn(members.get(i), failure.message().isEmpty() ? "it did not answer" : failure.message());
            }
        }
        checkEnoughMembers();
        return stills;
    }

    private void copyStill(NodeId node, Outline outline, Set<NodeId> waiting) throws IOException {
        Bytes backup = Step.encoded(out -> out.fixed64(id));
        Bytes request = backup.concat(Step.listOf(keysLacking(outline.copies())));
        for (Page page = remote.page(node, Step.Op.READ_STILL, request); page != null; page = remote.next(node, page)) {
            for (Bytes piece : page.items()) keep(piece);
            progress.accept("hashed values: %d MB written".formatted(writer.bytes() >> 20));
            if (++stillPages % PAGES_PER_RENEWAL != 0) continue;
            for (NodeId other : waiting) {
                try {
                    remote.ask(other, Step.Op.RENEW_STILL, backup);
                } catch (Remote.Refusal _) {
                    // Reading its copies will fail too, if it has lost them.
                }
            }
        }
    }

    /** Says whether the piece ends its value. */
    private boolean keep(Bytes encoded) throws IOException {
        Piece piece = Piece.decode(encoded);
        Entry.Name name =
                new Entry.Name(piece.key().compact(), piece.copy().summary().hash());
        if (name.hash() == 0 || index.lists(name)) return piece.isLast();
        writer.append(encoded);
        if (piece.isLast()) index.add(name, writer.cut());
        return piece.isLast();
    }

    /** A page from each member in turn: all take their snapshots at once, and none is left idle. */
    private void copyVersions(long time) throws IOException {
        if (time == 0) return;
        Map<NodeId, Page> pages = new TreeMap<>();
        Map<NodeId, List<Bytes>> chunks = new HashMap<>();
        Bytes at = Step.encoded(out -> out.varint(time));
        for (NodeId node : survey.members())
            attempt(node, member -> pages.put(member, remote.page(member, Step.Op.VERSIONS, at)));
        while (!pages.isEmpty()) {
            for (NodeId node : List.copyOf(pages.keySet())) {
                Page page = requireNonNull(pages.remove(node));
                chunk(page, chunks.computeIfAbsent(node, _ -> new ArrayList<>()));
                attempt(node, member -> {
                    Page next = remote.next(member, page);
                    if (next != null) pages.put(member, next);
                });
            }
            progress.accept("transactional data: %d MB written".formatted(writer.bytes() >> 20));
        }
    }

    /** Chunks end where their content says, so that other replicas and later backups cut the same ones. */
    private void chunk(Page page, List<Bytes> chunk) throws IOException {
        long bytes = chunk.stream().mapToLong(Bytes::length).sum();
        for (Bytes record : page.items()) {
            chunk.add(record);
            bytes += record.length();
            if (record.hash64() % RECORDS_PER_CHUNK != 0 && bytes < Page.BYTES) continue;
            keepChunk(chunk);
            bytes = 0;
        }
        if (page.session() == Sessions.NONE && !chunk.isEmpty()) keepChunk(chunk);
    }

    private void keepChunk(List<Bytes> records) throws IOException {
        Bytes frame = Step.listOf(records);
        records.clear();
        Entry.Name name = new Entry.Name(digest(frame), 0);
        if (index.holds(name)) return;
        writer.append(frame);
        index.add(name, writer.cut());
    }

    private static Bytes digest(Bytes frame) {
        try {
            return Bytes.wrap(MessageDigest.getInstance("SHA-256").digest(frame.toArray()));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }

    private void attempt(NodeId node, Shelf.Visitor<NodeId> reading) throws IOException {
        if (unread.containsKey(node)) return;
        try {
            reading.visit(node);
        } catch (Remote.Refusal refusal) {
            // Leaves behind the start of any value that was under way.
            writer.cut();
            giveUpOn(node, String.valueOf(refusal.getMessage()));
            checkEnoughMembers();
        }
    }

    private void giveUpOn(NodeId node, String reason) {
        unread.put(node, "%s was not read in full (%s)".formatted(node, reason));
    }

    /** A write that a majority of its replicas acknowledged must be on some member that is read, and is whole. */
    private void checkEnoughMembers() throws IOException {
        Map<NodeId, String> lacking = new TreeMap<>(unread);
        for (NodeId node : survey.filling()) lacking.putIfAbsent(node, node + " is still being filled");
        if (lacking.size() > survey.copies() / 2) {
            throw new IOException("no backup was made, as it could miss acknowledged writes: %s, and a bucket has %d %s"
                    .formatted(
                            String.join("; ", lacking.values()),
                            survey.copies(),
                            survey.copies() == 1 ? "replica" : "replicas"));
        }
    }
}
