package dev.sluice.routing;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Row;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Finds the subscribers whose filter a row may pass: too many perhaps, never too few. For one
 * thread.
 */
public final class PredicateIndex<T> {
  private final Set<Entry<T>> entries = new LinkedHashSet<>();

  /** The handle that removes a filter. */
  public static final class Entry<T> {
    private final T subscriber;

    private Entry(T subscriber) {
      this.subscriber = subscriber;
    }
  }

  /** The filter reads the row through slots, numbered by column position. */
  public Entry<T> add(Expr filter, T subscriber) {
    var entry = new Entry<>(subscriber);
    entries.add(entry);
    return entry;
  }

  public void remove(Entry<T> entry) {
    entries.remove(entry);
  }

  /** Reports each entry at most once, in any order. The action must not use this index. */
  public void forEachCandidate(Row row, Consumer<T> action) {
    for (Entry<T> entry : entries) {
      action.accept(entry.subscriber);
    }
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }
}
