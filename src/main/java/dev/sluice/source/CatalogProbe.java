package dev.sluice.source;

import dev.sluice.plan.TablePattern;
import java.util.Collection;
import java.util.List;

/**
 * Tells in one short query whether some tables may have changed in a way that the stream does not
 * carry. Safe for use by several threads.
 */
public interface CatalogProbe {
  /** The catalog's entries for some tables, at one moment. */
  interface Stamp {
    /** Of no tables. */
    Stamp NONE =
        new Stamp() {
          @Override
          public String digest() {
            return "";
          }

          @Override
          public boolean isCurrent(long[] transactionIds) {
            return true;
          }
        };

    /** Equal for equal entries. It may be stored. */
    String digest();

    /**
     * Waits until queries see these streamed transactions, and then tells whether the entries are
     * still the same. A change counts even if it is harmless or has been undone.
     */
    boolean isCurrent(long[] transactionIds);
  }

  /** Both are of one state of the catalog. */
  record Description(List<SourceTable> tables, Stamp stamp) {}

  /** As {@link Source#describe}, with a stamp of the tables that match {@code stamped}. */
  Description describe(Collection<TablePattern> patterns, Collection<TablePattern> stamped);
}
