package dev.sluice.store;

/** The bytes on disk, indexes included. Held values count as row state. */
public record StoreSizes(long chunks, long lookups, long rowState) {}
