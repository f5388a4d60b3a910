package dev.sluice.store;

import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@link LogCleaner#deleteOwned} for any store. It remembers where it stopped, because starting
 * over would wade through all that it has deleted.
 */
public final class OwnerDeletion {
  /** Holds one kind of record. */
  public interface Table {
    /** Deletes the first records from this key to the end of its owner, and returns their keys. */
    List<StoreKey> deleteFrom(StoreKey first, int limit);
  }

  private record Bookmark(int table, StoreKey key) {}

  private final List<Table> tables;
  private @Nullable Bookmark bookmark;

  public OwnerDeletion(List<Table> tables) {
    this.tables = tables;
  }

  /** Returns whether there may be more. */
  public boolean deleteSome(int owner, int limit) {
    Bookmark from =
        bookmark != null && bookmark.key().owner() == owner
            ? bookmark
            : new Bookmark(0, StoreKey.before(owner));
    int left = limit;
    for (int table = from.table(); table < tables.size(); table++) {
      StoreKey first = table == from.table() ? from.key() : StoreKey.before(owner);
      List<StoreKey> deleted = tables.get(table).deleteFrom(first, left);
      left -= deleted.size();
      if (left == 0) {
        bookmark = new Bookmark(table, Collections.max(deleted));
        return true;
      }
    }
    bookmark = null;
    return false;
  }
}
