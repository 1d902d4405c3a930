package dev.rondel.config;

/** Whether a data type's rows share one record, each have their own, or move apart as the value grows. */
public enum Composition {
    AUTO,
    EMBEDDED,
    REFERENCE
}
