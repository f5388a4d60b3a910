/** Where plans and the operation log are kept. A store keeps data and decides nothing. */
@NullMarked
package dev.sluice.store;

import org.jspecify.annotations.NullMarked;
