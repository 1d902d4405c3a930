package dev.rondel.tools;

import com.google.protobuf.UnsafeByteOperations;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.Connection;
import dev.rondel.pb.ErrorReplyException;
import dev.rondel.server.backup.Backup;
import dev.rondel.server.backup.Remote;
import dev.rondel.server.backup.Repair;
import dev.rondel.server.backup.Restore;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectMapper;

/** The admin commands that run here, step by step, rather than on the node: their files are on this machine. */
final class Procedures {
    private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final PrintWriter err;
    private long lastProgressAt = System.nanoTime();

    Procedures(PrintWriter err) {
        this.err = err;
    }

    static Remote over(Connection connection, Function<IOException, CommandFailure> whenLost) {
        return new Remote(request -> {
            AdminResp answer;
            try {
                answer = connection.step(UnsafeByteOperations.unsafeWrap(request.asBuffer()));
            } catch (ErrorReplyException e) {
                throw new IOException("the node refused: " + e.getMessage(), e);
            } catch (IOException e) {
                throw whenLost.apply(e);
            }
            if (!answer.getOk()) throw new Remote.Refusal(answer.getText());
            return Bytes.wrap(answer.getStep().toByteArray());
        });
    }

    AdminResp backup(Remote remote, List<String> args) throws IOException {
        Backup.Report report = Backup.take(remote, Path.of(args.getFirst()), this::progress);
        List<String> lines = new ArrayList<>(report.unread().stream()
                .map(member -> "Warning: %s, so a write that only it had is missing".formatted(member))
                .toList());
        lines.add("Backup %d is complete: %d values, %d bytes written"
                .formatted(report.number(), report.values(), report.bytesWritten()));
        return answer(true, lines, report);
    }

    AdminResp verify(List<String> args) throws IOException {
        return answer("is intact", Restore.verify(Path.of(args.getFirst()), number(args), this::progress));
    }

    AdminResp restore(Remote remote, List<String> args) throws IOException {
        return answer("is restored", Restore.run(remote, Path.of(args.getFirst()), number(args), this::progress));
    }

    AdminResp repair(Remote remote) throws IOException {
        List<Repair.Finding> findings = Repair.run(remote, this::progress);
        boolean isComplete = findings.stream().allMatch(Repair.Finding::isComplete);
        List<String> lines = new ArrayList<>();
        for (Repair.Finding found : findings)
            lines.add("'%s': %d damaged, %d values repaired%s"
                    .formatted(
                            found.node(), found.damage(), found.repaired(), found.isComplete() ? "" : ", incomplete"));
        lines.add(isComplete ? "Repair is complete" : "Repair is incomplete: a member is down or could not take part");
        return answer(isComplete, lines, Map.of("members", findings));
    }

    private static @Nullable Integer number(List<String> args) {
        if (args.size() < 2) return null;
        if (args.get(1).matches("[0-9]{1,9}")) return Integer.valueOf(args.get(1));
        throw CommandFailure.mistake("N is the number of a backup, not '" + args.get(1) + "'");
    }

    private static AdminResp answer(String verdict, Restore.Report report) throws IOException {
        String line =
                "Backup %d %s: %d values as of %s".formatted(report.number(), verdict, report.values(), report.began());
        return answer(true, List.of(line), report);
    }

    static AdminResp answer(boolean ok, List<String> lines, Object fields) throws IOException {
        return AdminResp.newBuilder()
                .setOk(ok)
                .setText(String.join("\n", lines))
                .setJson(new ObjectMapper().writeValueAsString(fields))
                .build();
    }

    private void progress(String line) {
        if (System.nanoTime() - lastProgressAt < PROGRESS_NANOS) return;
        lastProgressAt = System.nanoTime();
        err.println(line);
    }
}
