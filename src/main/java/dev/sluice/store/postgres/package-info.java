/**
 * Keeps the store in the Postgres schema {@code sluice}. Every operation is a single statement, so
 * it takes one round trip, sees one state, and holds no lock while this process thinks or sleeps.
 */
@NullMarked
package dev.sluice.store.postgres;

import org.jspecify.annotations.NullMarked;
