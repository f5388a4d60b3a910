package dev.sluice.sync;

import org.jspecify.annotations.Nullable;

/** Whose write checkpoint is meant. Without a client id, it is the user's own. */
record Device(String user, @Nullable String client) {}
