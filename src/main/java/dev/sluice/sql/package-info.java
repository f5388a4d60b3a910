/** SQL text to expression trees, and the values, operators and functions that evaluate them. */
@NullMarked
package dev.sluice.sql;

import org.jspecify.annotations.NullMarked;
