package dev.rondel.tools;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Prints the script that completes commands and options. */
@Command(
        name = "completion",
        description = "Print a completion script for bash or zsh.",
        footerHeading = "Example:%n",
        footer = "  source <(rondel completion)")
final class CompletionCommand implements Runnable {
    @Spec
    CommandSpec spec = CommandSpec.create();

    @Override
    public void run() {
        spec.commandLine().getOut().println(AutoComplete.bash("rondel", Rondel.commandLine()));
    }
}
