package dev.rondel.tools.data;

import dev.rondel.client.ConditionFailedException;
import dev.rondel.client.RondelClient;
import dev.rondel.client.RondelException;
import dev.rondel.client.TransactionAbortedException;
import dev.rondel.client.UnavailableException;
import dev.rondel.client.UnknownOutcomeException;
import dev.rondel.tools.CommandFailure;
import dev.rondel.tools.LoginOptions;
import dev.rondel.tools.NodeOptions;
import dev.rondel.tools.Rondel;
import dev.rondel.tools.Streams;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What the commands on data share: the connection, the output, and the exit code of each failure. */
abstract class DataCommand implements Callable<Integer> {
    static final String EXAMPLES = "Examples:%n";
    static final String BUCKET = "TYPE/BUCKET, or BUCKET in the type default.";

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Mixin
    NodeOptions node = new NodeOptions();

    @Option(names = "--json", description = "Print the answer as JSON Lines.")
    boolean json;

    @Mixin
    LoginOptions loginOptions = new LoginOptions();

    abstract void run(RondelClient client, Output out) throws IOException, InterruptedException;

    @Override
    public final Integer call() throws IOException, InterruptedException {
        try (RondelClient client = connect();
                Output out = new Output(streams().out(), json)) {
            run(client, out);
            return 0;
        } catch (RondelException e) {
            throw failure("", e);
        }
    }

    final Streams streams() {
        return Rondel.streamsOf(spec);
    }

    final Progress progress() {
        return new Progress(spec.commandLine().getErr());
    }

    /** Tells the user something that is no part of the answer. */
    final void note(String message) {
        spec.commandLine().getErr().println(Text.line(message));
    }

    /** A file, or for {@code -} the standard input. */
    final InputStream open(Path file) throws IOException {
        if (file.toString().equals("-")) return streams().in();
        if (Files.isDirectory(file)) throw mistake(file + " is a directory; name a file");
        if (!Files.exists(file)) throw mistake("there is no file " + file);
        return Files.newInputStream(file);
    }

    static CommandFailure mistake(String message) {
        return CommandFailure.mistake(Text.line(message));
    }

    static CommandFailure refusal(String message) {
        return CommandFailure.failed(Text.line(message));
    }

    /** The failure with its exit code, and its message after {@code where}. */
    static CommandFailure failure(String where, RuntimeException cause) {
        int exitCode = switch (cause) {
            case CommandFailure known -> known.exitCode;
            case UnavailableException _, UnknownOutcomeException _ -> CommandFailure.UNREACHABLE;
            case ConditionFailedException _ -> CommandFailure.CONDITION_FAILED;
            case TransactionAbortedException aborted ->
                switch (aborted.reason()) {
                    case COLLISION, STALE, CONFLICT -> CommandFailure.CONDITION_FAILED;
                    case UNAVAILABLE, ABANDONED -> CommandFailure.UNREACHABLE;
                };
            default -> CommandFailure.FAILED;
        };
        return new CommandFailure(exitCode, Text.line(where + Wording.plain(String.valueOf(cause.getMessage()))));
    }

    private RondelClient connect() throws IOException {
        try {
            return RondelClient.builder()
                    .contactPoint(node.endpoint().address())
                    .connectTimeout(node.timeout())
                    .discovery(false)
                    .login(loginOptions.login())
                    .options(options -> options.timeout(node.timeout()).retryFor(node.timeout()))
                    .connect();
        } catch (UnavailableException e) {
            throw new CommandFailure(CommandFailure.UNREACHABLE, Text.line(e.getMessage() + ". " + NodeOptions.ADVICE));
        }
    }
}
