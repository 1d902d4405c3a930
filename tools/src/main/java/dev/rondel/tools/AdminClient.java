package dev.rondel.tools;

import dev.rondel.pb.AdminResp;
import dev.rondel.pb.Connection;
import dev.rondel.server.admin.AdminCommand;
import dev.rondel.server.backup.Remote;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Sends an admin command to a node, which runs it, and prints the answer. */
@Command(name = "admin", description = "Run an admin command on a node.", footerHeading = "Commands:%n")
final class AdminClient implements Callable<Integer> {
    private static final long POLL_MILLIS = 200;

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Mixin
    NodeOptions node = new NodeOptions();

    @Option(names = "--json", description = "Print the answer as JSON.")
    boolean json;

    @Mixin
    LoginOptions loginOptions = new LoginOptions();

    @Parameters(paramLabel = "COMMAND", arity = "1..*", description = "One of the commands below.")
    List<String> words = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException, IOException {
        AdminCommand command = command();
        List<String> args = command.argumentsIn(words);
        if (command == AdminCommand.DATASET_EXPORT) {
            export(args);
            return 0;
        }
        AdminResp answer = switch (command) {
            case BACKUP, BACKUP_VERIFY, RESTORE, REPAIR -> carryOut(command, args);
            default -> answerOf(target(), words, command == AdminCommand.WAIT_FOR_SERVICE);
        };
        var commandLine = spec.commandLine();
        // A refusal is an error, but ringready's FALSE is an answer.
        boolean isError = !answer.getOk() && !json && command != AdminCommand.RINGREADY;
        (isError ? commandLine.getErr() : commandLine.getOut()).println(json ? answer.getJson() : answer.getText());
        return answer.getOk() ? 0 : CommandFailure.FAILED;
    }

    private void export(List<String> args) throws InterruptedException, IOException {
        Target target = target();
        AdminResp listing = answerOf(target, List.of("dataset", "list"), false);
        if (!listing.getOk()) throw CommandFailure.failed(listing.getText());
        DatasetExport export = DatasetExport.of(
                target, args.getFirst(), listing, spec.commandLine().getErr());
        if (args.size() == 1) export.writeTo(Rondel.streamsOf(spec).out());
        else spec.commandLine().getOut().println(export.toFile(Path.of(args.getLast()), json));
    }

    private AdminResp carryOut(AdminCommand command, List<String> args) throws IOException {
        Procedures procedures = new Procedures(spec.commandLine().getErr());
        try {
            if (command == AdminCommand.BACKUP_VERIFY) return procedures.verify(args);
            Target target = target();
            try (Connection connection = connect(target)) {
                Remote remote = Procedures.over(connection, target::unreachable);
                return switch (command) {
                    case BACKUP -> procedures.backup(remote, args);
                    case RESTORE -> procedures.restore(remote, args);
                    default -> procedures.repair(remote);
                };
            }
        } catch (IOException e) {
            if (!json) throw e;
            return Procedures.answer(false, List.of(), Map.of("error", String.valueOf(e.getMessage())));
        }
    }

    private static Connection connect(Target target) {
        try {
            return target.connect();
        } catch (IOException e) {
            throw target.failure(e);
        }
    }

    private static AdminResp answerOf(Target target, List<String> asked, boolean keepTrying)
            throws InterruptedException {
        long started = System.nanoTime();
        while (true) {
            boolean isLastTry = !keepTrying
                    || System.nanoTime() - started > target.timeout().toNanos();
            try {
                AdminResp answer = target.ask(asked);
                if (answer.getOk() || isLastTry) return answer;
            } catch (IOException e) {
                CommandFailure failure = target.failure(e);
                if (isLastTry || failure.exitCode != CommandFailure.UNREACHABLE) throw failure;
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    private Target target() throws IOException {
        return new Target(node.endpoint(), node.timeout(), loginOptions.login());
    }

    private AdminCommand command() {
        try {
            return AdminCommand.of(words);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), String.valueOf(e.getMessage()));
        }
    }
}
