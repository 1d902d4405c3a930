package dev.rondel.lab.compare;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Writes the generated parts of a page. */
final class PageText {
    static final String NO_PROBLEMS = "Every check passed, and no operation failed.\n";

    private PageText() {}

    /** Replaces what is between the section's markers. A page that lacks them gets them at its end. */
    static void replaceSection(Path page, String section, String text) throws IOException {
        String begin = "<!-- %s:begin -->".formatted(section);
        String end = "<!-- %s:end -->".formatted(section);
        String old = Files.exists(page) ? Files.readString(page) : "";
        if (!old.contains(begin) && !old.contains(end)) old += "\n" + begin + end + "\n";
        int from = old.indexOf(begin);
        int to = old.indexOf(end);
        if (from < 0 || to < from) throw new IOException("%s must have %s and then %s".formatted(page, begin, end));
        Files.createDirectories(page.toAbsolutePath().getParent());
        Files.writeString(page, old.substring(0, from) + begin + "\n" + text.strip() + "\n" + old.substring(to));
    }

    /** The first column is set left, and the others right. */
    static String table(List<String> header, List<List<String>> rows) {
        return row(header) + "|---|" + "--:|".repeat(header.size() - 1) + "\n"
                + rows.stream().map(PageText::row).collect(Collectors.joining());
    }

    /** To three significant digits, which is more than a run repeats. */
    static String number(double value) {
        if (!Double.isFinite(value)) return "none";
        return new DecimalFormat("#,##0.###", DecimalFormatSymbols.getInstance(Locale.ROOT))
                .format(new BigDecimal(value, new MathContext(3)));
    }

    static String percent(double share) {
        return String.format(Locale.ROOT, "%.1f%%", 100 * share);
    }

    private static String row(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}
