/**
 * Keeps the log equal to the deployed plan applied to the source.
 *
 * <p>One thread, the {@link dev.sluice.replication.Writer}, owns all state and assigns all op ids.
 * Whatever other threads read from the source (rows of a table, the catalog) carries a position
 * taken after the read, and waits in the {@link dev.sluice.replication.Inbox} until the change
 * stream has passed it. So the writer never acts on anything newer than the stream.
 */
@NullMarked
package dev.sluice.replication;

import org.jspecify.annotations.NullMarked;
