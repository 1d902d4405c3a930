package dev.rondel.server.backup;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.ring.NodeId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Checks a backup, and loads it into a cluster that holds no data. */
public final class Restore {
    /** A backup that is whole. {@code values} counts keys, deleted ones included, and not their copies. */
    public record Report(int number, String began, long values) {}

    private final Remote remote;
    private final Shelf shelf;
    private final Manifest manifest;
    private final Consumer<String> progress;
    private final List<Bytes> batch = new ArrayList<>();
    private long batchBytes;
    private long sentBytes;

    private Restore(Remote remote, Shelf shelf, Manifest manifest, Consumer<String> progress) {
        this.remote = remote;
        this.shelf = shelf;
        this.manifest = manifest;
        this.progress = progress;
    }

    /** Reads every byte that a restore would. A null number means the newest backup. */
    public static Report verify(Path directory, @Nullable Integer number, Consumer<String> progress)
            throws IOException {
        try (Shelf shelf = new Shelf(directory)) {
            int chosen = shelf.choose(number);
            Manifest manifest = shelf.manifest(chosen);
            shelf.entries(manifest.versions(), entry -> shelf.check(entry.extent()));
            long values = 0;
            List<Extent> partitions = manifest.partitions();
            for (int partition = 0; partition < partitions.size(); partition++) {
                progress.accept("checking part %d of %d".formatted(partition + 1, partitions.size()));
                Set<Bytes> keys = new HashSet<>();
                shelf.entries(partitions.get(partition), entry -> {
                    shelf.check(entry.extent());
                    keys.add(entry.name().key());
                });
                values += keys.size();
            }
            return new Report(chosen, manifest.began(), values);
        }
    }

    /** Changes nothing unless the backup is whole. Returns once every replica has its share on disk. */
    public static Report run(Remote remote, Path directory, @Nullable Integer number, Consumer<String> progress)
            throws IOException {
        Report report = verify(directory, number, progress);
        try (Shelf shelf = new Shelf(directory)) {
            new Restore(remote, shelf, shelf.manifest(report.number()), progress).run();
        }
        return report;
    }

    private void run() throws IOException {
        Survey survey = remote.survey(null);
        Bytes name = Bytes.utf8(manifest.began());
        checkTarget(survey, name);
        remote.ask(null, Step.Op.MARK, Step.encoded(out -> out.optionalBytes(name)));
        try {
            load(survey.members());
        } catch (IOException cause) {
            throw new IOException("the restore is unfinished; run it again: " + cause.getMessage(), cause);
        }
        remote.ask(null, Step.Op.MARK, Step.encoded(out -> out.optionalBytes(null)));
    }

    private void checkTarget(Survey survey, Bytes name) throws IOException {
        if (!survey.unreachable().isEmpty())
            throw new IOException("a restore needs every member, but cannot reach " + survey.unreachable());
        if (survey.isMoving()) throw new IOException("the ring is changing; restore once it has settled");
        if (name.equals(survey.restoring())) return;
        for (NodeId node : survey.members()) {
            if (remote.ask(node, Step.Op.HOLDS_DATA).bool())
                throw new IOException(node + " holds data already; restore into a new cluster");
        }
    }

    private void load(List<NodeId> members) throws IOException {
        for (Bytes declaration : manifest.schema()) remote.ask(null, Step.Op.DECLARE, declaration);
        if (new Decoder(manifest.seal()).varint() > 0) remote.ask(null, Step.Op.UNSEAL, manifest.seal());
        long epoch = remote.survey(null).epoch();
        await(members, "learn the bucket types", member -> member.epoch() >= epoch);

        shelf.entries(
                manifest.versions(),
                entry -> shelf.read(entry.extent(), chunk -> {
                    for (Bytes record : new Decoder(chunk).list(Decoder::bytes)) add(Step.Op.LOAD_VERSIONS, record);
                }));
        flush(Step.Op.LOAD_VERSIONS);
        for (Extent index : manifest.partitions())
            shelf.entries(index, entry -> shelf.read(entry.extent(), this::route));
        flush(Step.Op.ROUTE);
        await(members, "hand its values to their other replicas", member -> !member.owesHandoff());
    }

    /** Concurrent siblings can together be larger than any request may be. */
    private void route(Bytes piece) throws IOException {
        if (piece.length() <= Fragments.LARGEST_WHOLE) {
            add(Step.Op.ROUTE, piece);
            return;
        }
        flush(Step.Op.ROUTE);
        for (int at = 0; at < piece.length(); at += Page.BYTES)
            remote.ask(null, Step.Op.FRAGMENT, Fragments.of(piece, at));
        sentBytes += piece.length();
    }

    private void add(Step.Op op, Bytes item) throws IOException {
        if (batchBytes + item.length() > Page.BYTES) flush(op);
        batch.add(item);
        batchBytes += item.length();
    }

    private void flush(Step.Op op) throws IOException {
        if (batch.isEmpty()) return;
        remote.ask(null, op, Step.listOf(batch));
        sentBytes += batchBytes;
        progress.accept("%d MB restored".formatted(sentBytes >> 20));
        batch.clear();
        batchBytes = 0;
    }

    /** It asks every member each time, so that it fails rather than wait for one that has died. */
    private void await(List<NodeId> members, String what, Predicate<Survey> isDone) throws IOException {
        while (true) {
            List<NodeId> late = new ArrayList<>();
            for (NodeId node : members) if (!isDone.test(remote.survey(node))) late.add(node);
            if (late.isEmpty()) return;
            progress.accept("waiting for %s to %s".formatted(late.getFirst(), what));
            Remote.pause();
        }
    }
}
