package dev.rondel.tools;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.InvalidSettingsException;
import dev.rondel.server.admin.AdminCommand;
import dev.rondel.tools.bench.BenchCommand;
import dev.rondel.tools.data.CounterCommand;
import dev.rondel.tools.data.DeleteCommand;
import dev.rondel.tools.data.ExportCommand;
import dev.rondel.tools.data.GetCommand;
import dev.rondel.tools.data.ImportCommand;
import dev.rondel.tools.data.IndexCommand;
import dev.rondel.tools.data.MapCommand;
import dev.rondel.tools.data.MigrateCommand;
import dev.rondel.tools.data.PutCommand;
import dev.rondel.tools.data.ScanCommand;
import dev.rondel.tools.data.SetCommand;
import dev.rondel.tools.data.TxnCommand;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.List;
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
        versionProvider = Rondel.Version.class)
public final class Rondel {
    private static final List<Class<?>> COMMANDS = List.of(
            DevCommand.class,
            StartCommand.class,
            GetCommand.class,
            PutCommand.class,
            DeleteCommand.class,
            CounterCommand.class,
            SetCommand.class,
            MapCommand.class,
            TxnCommand.class,
            ScanCommand.class,
            IndexCommand.class,
            ImportCommand.class,
            ExportCommand.class,
            MigrateCommand.class,
            AdminClient.class,
            CertCommand.class,
            BenchCommand.class,
            CompletionCommand.class,
            RehearseCommand.class);

    private final Streams streams;

    private Rondel(Streams streams) {
        this.streams = streams;
    }

    public static void main(String[] args) {
        System.exit(commandLineFor(Streams.standard(), args).execute(args));
    }

    /** The streams of the command line that a command is part of. */
    public static Streams streamsOf(CommandSpec command) {
        return ((Rondel) command.root().userObject()).streams;
    }

    /** Knows only the command that the arguments start with, if they do, as picocli is slow to model them all. */
    public static CommandLine commandLineFor(Streams streams, String... args) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> args.length > 0
                        && requireNonNull(command.getAnnotation(Command.class))
                                .name()
                                .equals(args[0]))
                .toList();
        return commandLine(streams, named.isEmpty() ? COMMANDS : named);
    }

    /** Knows every command. */
    static CommandLine commandLine() {
        return commandLine(Streams.standard(), COMMANDS);
    }

    private static CommandLine commandLine(Streams streams, List<Class<?>> commands) {
        CommandLine line = new CommandLine(new Rondel(streams));
        commands.forEach(line::addSubcommand);
        CommandLine admin = line.getSubcommands().get("admin");
        if (admin != null)
            admin.getCommandSpec().usageMessage().footer(AdminCommand.help().toArray(String[]::new));
        return line.setExpandAtFiles(false)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler((mistake, _) -> explain(mistake))
                .setExecutionExceptionHandler((failure, command, _) -> report(failure, command));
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
        Exception failure =
                thrown instanceof UncheckedIOException wrapper ? requireNonNull(wrapper.getCause()) : thrown;
        int exitCode = switch (failure) {
            case CommandFailure known -> known.exitCode;
            case InvalidSettingsException _ -> ExitCode.USAGE;
            case IOException _ -> CommandFailure.FAILED;
            default -> throw thrown;
        };
        messageOf(failure).lines().forEach(line -> command.getErr().println("rondel: " + line));
        return exitCode;
    }

    /** The message of a file system's exception is often the path alone, and its class is the reason. */
    private static String messageOf(Exception failure) {
        return switch (failure) {
            case NoSuchFileException _ -> failure.getMessage() + ": no such file or directory";
            case AccessDeniedException _ -> failure.getMessage() + ": permission denied";
            case FileAlreadyExistsException _ -> failure.getMessage() + " exists already";
            case FileSystemException file when file.getReason() == null -> failure.toString();
            default -> String.valueOf(failure.getMessage());
        };
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"rondel " + Rondel.class.getPackage().getImplementationVersion()};
        }
    }
}
