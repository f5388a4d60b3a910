/**
 * Compiles the where clauses of shapes, which have Postgres's types and meaning, to expressions.
 */
@NullMarked
package dev.sluice.sql.postgres;

import org.jspecify.annotations.NullMarked;
