/** The client protocol: streams each client the buckets that its token allows. */
@NullMarked
package dev.sluice.sync;

import org.jspecify.annotations.NullMarked;
