package dev.sluice.source;

import dev.sluice.plan.TableName;

/** A table's rows have moved since its read began, so the read has to start over. */
public final class TableRewrittenException extends SourceException {
  public TableRewrittenException(TableName table) {
    super("Table " + table + " was rewritten while it was being read.", null);
  }
}
