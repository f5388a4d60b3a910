package dev.sluice.store;

/** What one definition made of one source row. An empty entry is a tombstone. */
public record RowState(StoreKey row, int definition, byte[] entry) {}
