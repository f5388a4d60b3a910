package dev.sluice.store;

/** What an operation does to a client's copy of a bucket. Chunks store the ordinal. */
public enum OpKind {
  PUT,
  REMOVE,
  MOVE,
  CLEAR
}
