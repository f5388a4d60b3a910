/** Compiles a sync config to a plan, and runs that plan on rows and on requests. No I/O. */
@NullMarked
package dev.sluice.plan;

import org.jspecify.annotations.NullMarked;
