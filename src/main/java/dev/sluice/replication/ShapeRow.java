package dev.sluice.replication;

import dev.sluice.sql.Row;
import dev.sluice.sql.Value;
import dev.sluice.store.Sha256;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A row as shapes see it. Each part of its messages is encoded once, however many shapes share it.
 */
public final class ShapeRow implements Row {
  private static final int DIGEST_BYTES = 8;

  private final Row row;
  private final ShapeMessages messages;
  private byte @Nullable [] key;
  private @Nullable BitSet lastColumns;
  private byte[] lastValues = {};
  private byte @Nullable [] lastDigest;

  public ShapeRow(Row row, ShapeMessages messages) {
    this.row = row;
    this.messages = messages;
  }

  @Override
  public Value get(int column) {
    return row.get(column);
  }

  /** As a JSON string. */
  byte[] key() {
    if (key == null) {
      key = messages.key(row);
    }
    return key;
  }

  /** As a JSON object. */
  byte[] values(BitSet columns) {
    if (!columns.equals(lastColumns)) {
      lastColumns = columns;
      lastValues = messages.values(row, columns);
      lastDigest = null;
    }
    return lastValues;
  }

  byte[] digest(BitSet columns) {
    byte[] values = values(columns);
    if (lastDigest == null) {
      lastDigest = Arrays.copyOf(Sha256.of(values), DIGEST_BYTES);
    }
    return lastDigest;
  }

  /** Those of these columns in which the other row differs. */
  BitSet differences(ShapeRow other, BitSet columns) {
    var differing = new BitSet();
    columns.stream()
        .filter(column -> !get(column).equals(other.get(column)))
        .forEach(differing::set);
    return differing;
  }
}
