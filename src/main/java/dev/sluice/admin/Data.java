package dev.sluice.admin;

/** The wrapper of a successful response. */
record Data<T>(T data) {}
