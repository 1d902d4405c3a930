package dev.rondel.tools;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.InvalidSettingsException;
import dev.rondel.server.admin.AdminCommand;
import dev.rondel.tools.bench.BenchCommand;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code rondel} command. */
@Command(
        name = "rondel",
        description = "A masterless, Riak-compatible database.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Rondel.Version.class,
        subcommands = {
            DevCommand.class,
            StartCommand.class,
            CertCommand.class,
            AdminClient.class,
            BenchCommand.class,
            RehearseCommand.class
        })
public final class Rondel {
    private Rondel() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        CommandLine line = new CommandLine(new Rondel())
                .setExpandAtFiles(false)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler((mistake, args) -> explain(mistake))
                .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, command));
        CommandSpec admin = requireNonNull(line.getSubcommands().get("admin")).getCommandSpec();
        admin.usageMessage().footer(AdminCommand.help().toArray(String[]::new));
        return line;
    }

    private static int explain(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        command.getErr().println("rondel: " + mistake.getMessage());
        if (command.getParent() == null && !(mistake instanceof UnmatchedArgumentException)) {
            command.usage(command.getErr());
        } else if (!UnmatchedArgumentException.printSuggestions(mistake, command.getErr())) {
            command.getErr().println("See: " + command.getCommandSpec().qualifiedName() + " --help");
        }
        return ExitCode.USAGE;
    }

    /** Anything that the user can mend gets its message; a fault of ours keeps its stack trace. */
    private static int report(Exception thrown, CommandLine command) throws Exception {
        Exception failure = thrown instanceof UncheckedIOException wrapper ? wrapper.getCause() : thrown;
        int exitCode;
        if (failure instanceof CommandFailure known) exitCode = known.exitCode;
        else if (failure instanceof InvalidSettingsException) exitCode = ExitCode.USAGE;
        else if (failure instanceof IOException) exitCode = CommandFailure.FAILED;
        else throw thrown;
        // The message of a file system's exception is often the path alone, and its class is the reason.
        String message = failure instanceof FileSystemException ? failure.toString() : failure.getMessage();
        String.valueOf(message).lines().forEach(line -> command.getErr().println("rondel: " + line));
        return exitCode;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"rondel " + Rondel.class.getPackage().getImplementationVersion()};
        }
    }
}
