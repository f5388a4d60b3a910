package dev.sluice.sql;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/**
 * The operands of an {@link Operator#IN_LIST} with many items, all known values, which it searches
 * in order.
 */
final class ConstantList extends AbstractList<Expr> implements RandomAccess {
  private static final int LONGEST_SCANNED = 12;

  private final List<Expr> operands;

  /**
   * Made at the first search, since most stored shapes are restored long before they meet a row.
   */
  private volatile Value @Nullable [] sorted;

  private ConstantList(List<Expr> operands) {
    this.operands = operands;
  }

  /** The same operands, as a constant list if they make one. */
  static List<Expr> ifLong(List<Expr> operands) {
    for (int i = 1; i < operands.size(); i++) {
      if (!(operands.get(i) instanceof Expr.Literal(Value item)) || !Key.canHold(item)) {
        return operands;
      }
    }
    return operands.size() > LONGEST_SCANNED ? new ConstantList(operands) : operands;
  }

  /** The subject must be text or a number, as the items are. */
  boolean hasItem(Value subject) {
    Value[] items = sorted;
    if (items == null) {
      items =
          operands.stream()
              .skip(1)
              .map(item -> ((Expr.Literal) item).value())
              .sorted(Comparison::compare)
              .toArray(Value[]::new);
      sorted = items;
    }
    return Arrays.binarySearch(items, subject, Comparison::compare) >= 0;
  }

  @Override
  public Expr get(int index) {
    return operands.get(index);
  }

  @Override
  public int size() {
    return operands.size();
  }
}
