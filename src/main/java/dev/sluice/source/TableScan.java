package dev.sluice.source;

import java.util.function.Consumer;

/** One fixed state of a table. May be opened by one thread and read or closed by another. */
public interface TableScan extends AutoCloseable {
  Visibility visibility();

  void read(Consumer<SourceRow> rows);

  @Override
  void close();
}
