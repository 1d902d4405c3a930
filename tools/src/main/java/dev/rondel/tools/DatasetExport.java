package dev.rondel.tools;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.rondel.config.Words;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.Connection;
import dev.rondel.pb.TxnScanReq;
import dev.rondel.pb.TxnScanResp;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Writes a dataset as JSON Lines, reading several slices at once. The rows come in no particular order. */
final class DatasetExport {
    private static final int SLICES = 8;
    private static final int READERS = 4;
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private final Target target;
    private final String name;
    private final List<TxnScanReq> slices = new ArrayList<>();
    private final PrintWriter progress;
    private long rows;

    private DatasetExport(Target target, String name, JsonNode buckets, PrintWriter progress) {
        this.target = target;
        this.name = name;
        this.progress = progress;
        for (JsonNode bucket : buckets) {
            TxnScanReq.Builder scan = TxnScanReq.newBuilder()
                    .setType(ByteString.copyFromUtf8(bucket.path("type").asString()))
                    .setBucket(ByteString.copyFromUtf8(bucket.path("bucket").asString()))
                    .setDataset(name)
                    .setSlices(SLICES)
                    .setAsJson(true);
            for (int slice = 0; slice < SLICES; slice++)
                slices.add(scan.setSlice(slice).build());
        }
    }

    /** Finds the dataset in the node's answer to {@code dataset list}. */
    static DatasetExport of(Target target, String name, AdminResp listing, PrintWriter progress) {
        for (JsonNode dataset : MAPPER.readTree(listing.getJson()).path("datasets")) {
            if (dataset.path("name").asString().equals(name))
                return new DatasetExport(target, name, dataset.path("buckets"), progress);
        }
        throw CommandFailure.failed("there is no dataset named '%s'".formatted(Words.shown(name)));
    }

    /** The file must be new, and appears only once it is whole. Gives the report. */
    String toFile(Path file, boolean asJson) throws IOException, InterruptedException {
        NewFile.write(file, this::writeTo);
        return asJson
                ? MAPPER.createObjectNode()
                        .put("file", file.toString())
                        .put("rows", rows())
                        .toString()
                : "wrote %d rows to %s".formatted(rows(), file);
    }

    void writeTo(OutputStream out) throws IOException, InterruptedException {
        ExecutorService readers = Executors.newFixedThreadPool(READERS);
        try {
            CompletionService<TxnScanReq> ended = new ExecutorCompletionService<>(readers);
            for (TxnScanReq slice : slices) {
                var _ = ended.submit(() -> copy(slice, out));
            }
            int done = 0;
            long shown = System.nanoTime();
            while (done < slices.size()) {
                var slice = ended.poll(1, TimeUnit.SECONDS);
                if (slice != null) {
                    slice.get();
                    done++;
                }
                if (done < slices.size() && System.nanoTime() - shown < TimeUnit.SECONDS.toNanos(1)) continue;
                progress.println("%s: %d rows, %d of %d slices".formatted(name, rows(), done, slices.size()));
                shown = System.nanoTime();
            }
        } catch (ExecutionException failure) {
            if (failure.getCause() instanceof CommandFailure unwritten) throw unwritten;
            throw new IOException(
                    "the export of %s failed: %s"
                            .formatted(name, requireNonNull(failure.getCause()).getMessage()),
                    failure);
        } finally {
            readers.shutdownNow();
        }
    }

    private TxnScanReq copy(TxnScanReq slice, OutputStream out) throws IOException {
        try (Connection connection = target.connect()) {
            TxnScanResp page = connection.scan(slice);
            write(page, out);
            while (page.hasContinuation()) {
                page = connection.scan(slice.toBuilder()
                        .setContinuation(page.getContinuation())
                        .build());
                write(page, out);
            }
            return slice;
        }
    }

    private synchronized void write(TxnScanResp page, OutputStream out) {
        try {
            OutputStream buffered = new BufferedOutputStream(out);
            for (ByteString line : page.getJsonLinesList()) {
                line.writeTo(buffered);
                buffered.write('\n');
            }
            buffered.flush();
        } catch (IOException e) {
            throw CommandFailure.unwritten(e);
        }
        rows += page.getJsonLinesCount();
    }

    private synchronized long rows() {
        return rows;
    }
}
