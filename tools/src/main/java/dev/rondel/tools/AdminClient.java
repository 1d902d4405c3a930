package dev.rondel.tools;

import dev.rondel.config.Endpoint;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.Connection;
import dev.rondel.pb.ErrorReplyException;
import dev.rondel.pb.Login;
import dev.rondel.server.admin.AdminCommand;
import dev.rondel.server.backup.Remote;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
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

    /** Runs one command over a connection of its own. */
    static AdminResp ask(Endpoint node, Duration timeout, @Nullable Login login, List<String> words)
            throws IOException {
        try (Connection connection = Connection.open(new InetSocketAddress(node.host(), node.port()), timeout, login)) {
            return connection.admin(words);
        }
    }

    @Override
    public Integer call() throws InterruptedException, IOException {
        Endpoint endpoint = node.endpoint();
        if (command() == AdminCommand.DATASET_EXPORT) return export(endpoint);
        AdminResp answer = switch (command()) {
            case BACKUP, BACKUP_VERIFY, RESTORE, REPAIR -> carryOut(endpoint);
            default -> answerOf(endpoint, words, command() == AdminCommand.WAIT_FOR_SERVICE);
        };
        var commandLine = spec.commandLine();
        // A refusal is an error, but ringready's FALSE is an answer.
        boolean isError = !answer.getOk() && !json && command() != AdminCommand.RINGREADY;
        (isError ? commandLine.getErr() : commandLine.getOut()).println(json ? answer.getJson() : answer.getText());
        return answer.getOk() ? 0 : CommandFailure.FAILED;
    }

    private int export(Endpoint endpoint) throws InterruptedException, IOException {
        DatasetExport export = DatasetExport.of(
                endpoint,
                node.timeout(),
                loginOptions.login(),
                words.get(2),
                answerOf(endpoint, List.of("dataset", "list"), false),
                spec.commandLine().getErr());
        if (words.size() < 4) export.toStandardOutput();
        else spec.commandLine().getOut().println(export.toFile(Path.of(words.get(3)), json));
        return 0;
    }

    private AdminResp carryOut(Endpoint endpoint) throws IOException {
        Procedures procedures = new Procedures(spec.commandLine().getErr());
        List<String> args = command().argumentsIn(words);
        try {
            if (command() == AdminCommand.BACKUP_VERIFY) return procedures.verify(args);
            try (Connection connection = connect(endpoint)) {
                Remote remote = Procedures.over(connection, cause -> unreachable(endpoint, cause));
                return switch (command()) {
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

    private Connection connect(Endpoint endpoint) throws IOException {
        Login login = loginOptions.login();
        try {
            return Connection.open(new InetSocketAddress(endpoint.host(), endpoint.port()), node.timeout(), login);
        } catch (IOException e) {
            throw unreachable(endpoint, e);
        }
    }

    private AdminResp answerOf(Endpoint endpoint, List<String> asked, boolean keepTrying)
            throws IOException, InterruptedException {
        Login login = loginOptions.login();
        Duration timeout = node.timeout();
        long started = System.nanoTime();
        while (true) {
            boolean isLastTry = !keepTrying || System.nanoTime() - started > timeout.toNanos();
            try {
                AdminResp answer = ask(endpoint, timeout, login, asked);
                if (answer.getOk() || isLastTry) return answer;
            } catch (ErrorReplyException e) {
                throw new CommandFailure(CommandFailure.FAILED, endpoint + " refused: " + e.getMessage());
            } catch (SSLException e) {
                throw new CommandFailure(CommandFailure.FAILED, "TLS with " + endpoint + " failed: " + e.getMessage());
            } catch (IOException e) {
                if (isLastTry) throw unreachable(endpoint, e);
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    private AdminCommand command() {
        try {
            return AdminCommand.of(words);
        } catch (IllegalArgumentException e) {
            throw mistake(String.valueOf(e.getMessage()));
        }
    }

    private ParameterException mistake(String message) {
        return new ParameterException(spec.commandLine(), message);
    }

    private static CommandFailure unreachable(Endpoint endpoint, IOException cause) {
        String reason = cause instanceof UnknownHostException ? "unknown host" : cause.getMessage();
        return new CommandFailure(
                CommandFailure.UNREACHABLE,
                "no answer from %s (%s). %s".formatted(endpoint, reason, NodeOptions.ADVICE));
    }
}
