package dev.rondel.config;

/** Whether a data type's rows stay on its key's replicas or are dealt over shards. */
public enum Placement {
    COLOCATED,
    HASHED
}
