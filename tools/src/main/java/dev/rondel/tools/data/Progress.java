package dev.rondel.tools.data;

import dev.rondel.tools.bench.ProgressLine;
import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;

/** Counts long work, and shows the count once a second. */
final class Progress implements AutoCloseable {
    private final ProgressLine line;
    private long shownNanos = System.nanoTime();
    private long count;

    Progress(PrintWriter err) {
        this.line = new ProgressLine(err);
    }

    void advance(String what) {
        count++;
        if (System.nanoTime() - shownNanos < TimeUnit.SECONDS.toNanos(1)) return;
        shownNanos = System.nanoTime();
        line.accept(count + " " + what);
    }

    long count() {
        return count;
    }

    @Override
    public void close() {
        line.erase();
    }
}
