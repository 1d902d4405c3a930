package dev.rondel.tools.bench;

import java.io.PrintWriter;
import java.util.function.Consumer;

/** Shows progress: as one line that is rewritten on a terminal, and line by line in a log. */
public final class ProgressLine implements Consumer<String> {
    private static final String ERASE_LINE = "\r\033[K";

    private final PrintWriter out;
    private final boolean terminal = picocli.CommandLine.Help.Ansi.AUTO.enabled();

    public ProgressLine(PrintWriter out) {
        this.out = out;
    }

    @Override
    public void accept(String line) {
        out.print(terminal ? ERASE_LINE + line : line + System.lineSeparator());
        out.flush();
    }

    public void erase() {
        if (terminal) accept("");
    }
}
