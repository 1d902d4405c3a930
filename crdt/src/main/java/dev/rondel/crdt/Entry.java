package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;

/** A live dot at some path, and what its update wrote there. */
public record Entry(Dot dot, Bytes payload) {}
