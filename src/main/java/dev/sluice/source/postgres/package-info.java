/** Postgres 14 and later as a source: logical replication for changes, and COPY for tables. */
@NullMarked
package dev.sluice.source.postgres;

import org.jspecify.annotations.NullMarked;
