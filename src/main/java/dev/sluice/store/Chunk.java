package dev.sluice.store;

/** A run of one bucket's operations in stored form. */
public record Chunk(ChunkHeader header, byte[] body) {}
