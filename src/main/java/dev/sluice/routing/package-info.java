/** Finds the definitions that a changed row may concern: too many perhaps, never too few. */
@NullMarked
package dev.sluice.routing;

import org.jspecify.annotations.NullMarked;
