package dev.rondel.tools.bench;

import java.util.List;

/**
 * The outcome of steps that are repeated until they succeed.
 *
 * @param retried how many did not succeed at the first attempt
 * @param failed how many never did
 * @param reasons why, for a few of those
 */
public record Verdict(int steps, int retried, int failed, List<String> reasons) {
    public boolean passed() {
        return failed == 0;
    }
}
