/** Development mode: a private Postgres cluster and a sample app to sync from it. */
@NullMarked
package dev.sluice.dev;

import org.jspecify.annotations.NullMarked;
