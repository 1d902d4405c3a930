package dev.rondel.lab.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.tools.Rondel;
import dev.rondel.tools.Streams;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Runs {@code rondel} command lines in this process, with options added to each. Single quotes group words. */
final class Shell {
    private static final Pattern WORD = Pattern.compile("'([^']*)'|\\S+");

    record Result(int exitCode, String out, String err) {}

    private final List<String> options;

    Shell(String... options) {
        this.options = List.of(options);
    }

    /** The output of a command that must succeed. */
    String ok(String line) {
        return ok(line, "");
    }

    String ok(String line, String input) {
        Result result = run(line, input.getBytes(UTF_8));
        assertThat(result.exitCode).as("%s: %s", line, result.err).isZero();
        return result.out;
    }

    Result run(String line) {
        return run(line, new byte[0]);
    }

    Result run(String line, byte[] input) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        return run(line, new Streams(new ByteArrayInputStream(input), out, false), out);
    }

    Result runOnTerminal(String line) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        return run(line, new Streams(new ByteArrayInputStream(new byte[0]), out, true), out);
    }

    private Result run(String line, Streams streams, ByteArrayOutputStream out) {
        List<String> words = new ArrayList<>(WORD.matcher(line)
                .results()
                .map(word -> word.group(word.group(1) == null ? 0 : 1))
                .toList());
        words.addAll(1, options);
        StringWriter err = new StringWriter();
        String[] args = words.toArray(String[]::new);
        int exitCode = Rondel.commandLineFor(streams, args)
                .setOut(new PrintWriter(out, true, UTF_8))
                .setErr(new PrintWriter(err, true))
                .execute(args);
        return new Result(exitCode, out.toString(UTF_8), err.toString());
    }
}
