/** The command line, and the wiring of the other packages into one service. */
@NullMarked
package dev.sluice;

import org.jspecify.annotations.NullMarked;
