package dev.rondel.lab.compare;

/**
 * One measured stretch of load.
 *
 * @param arrivalRate operations a second that were asked for, or 0 in a closed loop
 * @param cpuMicros for each operation, over all nodes
 * @param compilerShare of that, the part that JIT compilers took
 * @param privateMegabytes of the largest node, at the end
 */
record Figures(
        double seconds,
        double arrivalRate,
        double perSecond,
        double p50Millis,
        double p99Millis,
        double cpuMicros,
        double compilerShare,
        double privateMegabytes) {
    boolean fellBehind() {
        return perSecond < 0.95 * arrivalRate;
    }
}
