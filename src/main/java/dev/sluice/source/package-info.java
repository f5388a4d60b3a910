/** What replication needs of a source database: its tables, its rows and its changes. */
@NullMarked
package dev.sluice.source;

import org.jspecify.annotations.NullMarked;
