package dev.sluice.source;

/**
 * Which database answers at the source's address, and how one slot stands there.
 *
 * @param database the same after a restart or a failover, and in a copy of the server's files
 * @param run differs after each start of the server, and so between such copies
 * @param slotPosition from where the slot can deliver, or 0 if this database has no such slot
 * @param isSlotRead whether a process is reading the slot
 */
public record SourceIdentity(String database, String run, long slotPosition, boolean isSlotRead) {}
