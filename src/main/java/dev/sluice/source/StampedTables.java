package dev.sluice.source;

import java.util.List;

/** Tables and a stamp, both of one state of the catalog. */
public record StampedTables(List<SourceTable> tables, CatalogStamp stamp) {}
