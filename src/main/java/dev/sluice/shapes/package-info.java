/** Electric's shape API: turns requests into shapes, and their logs into pages. */
@NullMarked
package dev.sluice.shapes;

import org.jspecify.annotations.NullMarked;
