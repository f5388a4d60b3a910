package dev.sluice.routing;

import static dev.sluice.routing.Trigger.Range.inOrder;
import static java.util.Objects.requireNonNull;

import dev.sluice.sql.Comparison;
import dev.sluice.sql.Value;
import java.util.Comparator;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Closed intervals with owners, where a null bound is no bound. It is a treap ordered by low bound,
 * in which each node knows the highest bound beneath it.
 */
final class IntervalTree {
  private static final int MOST_COUNTED = 16;
  private static final Comparator<@Nullable Value> LOW_ORDER =
      Comparator.nullsFirst(Comparison::compare);

  private final Steps steps;
  private @Nullable Node root;
  private long added;
  private int size;

  static final class Node {
    private final @Nullable Value low;
    private final @Nullable Value high;
    private final int owner;
    private final long serial;
    private @Nullable Value highest;
    private @Nullable Node left;
    private @Nullable Node right;

    private Node(@Nullable Value low, @Nullable Value high, int owner, long serial) {
      this.low = low;
      this.high = high;
      this.owner = owner;
      this.serial = serial;
      highest = high;
    }

    private boolean precedes(Node other) {
      int order = LOW_ORDER.compare(low, other.low);
      return order == 0 ? serial < other.serial : order < 0;
    }

    private boolean outranks(Node other) {
      return ValueHash.scramble(serial) > ValueHash.scramble(other.serial);
    }

    private Node with(@Nullable Node newLeft, @Nullable Node newRight) {
      left = newLeft;
      right = newRight;
      highest = high;
      cover(newLeft);
      cover(newRight);
      return this;
    }

    private void cover(@Nullable Node child) {
      if (child != null && highest != null && inOrder(highest, child.highest)) {
        highest = child.highest;
      }
    }
  }

  IntervalTree(Steps steps) {
    this.steps = steps;
  }

  Node add(@Nullable Value low, @Nullable Value high, int owner) {
    var node = new Node(low, high, owner, added++);
    root = insert(root, node);
    size++;
    return node;
  }

  private Node insert(@Nullable Node top, Node node) {
    steps.take(1);
    if (top == null) {
      return node;
    }
    if (node.precedes(top)) {
      Node left = insert(top.left, node);
      return left.outranks(top)
          ? left.with(left.left, top.with(left.right, top.right))
          : top.with(left, top.right);
    }
    Node right = insert(top.right, node);
    return right.outranks(top)
        ? right.with(top.with(top.left, right.left), right.right)
        : top.with(top.left, right);
  }

  void remove(Node node) {
    root = without(requireNonNull(root), node);
    size--;
  }

  private @Nullable Node without(Node top, Node node) {
    steps.take(1);
    if (top.serial == node.serial) {
      return join(top.left, top.right);
    }
    return node.precedes(top)
        ? top.with(without(requireNonNull(top.left), node), top.right)
        : top.with(top.left, without(requireNonNull(top.right), node));
  }

  private @Nullable Node join(@Nullable Node left, @Nullable Node right) {
    steps.take(1);
    if (left == null || right == null) {
      return left == null ? right : left;
    }
    return left.outranks(right)
        ? left.with(left.left, join(left.right, right))
        : right.with(join(left, right.left), right.right);
  }

  boolean isEmpty() {
    return root == null;
  }

  /** How many intervals overlap this one. Counting many would be slow, so many counts as all. */
  int crowd(@Nullable Value low, @Nullable Value high) {
    int uncounted = visit(root, low, high, _ -> {}, MOST_COUNTED);
    return uncounted > 0 ? MOST_COUNTED - uncounted : size;
  }

  /** Reports the owners of the intervals that overlap this one. */
  void find(@Nullable Value low, @Nullable Value high, IntConsumer owners) {
    visit(root, low, high, owners, size);
  }

  /** Reports at most {@code allowed}, and returns how many more it could have. */
  private int visit(
      @Nullable Node top,
      @Nullable Value low,
      @Nullable Value high,
      IntConsumer owners,
      int allowed) {
    if (top == null || !inOrder(low, top.highest)) {
      return allowed;
    }
    steps.take(1);
    int remaining = visit(top.left, low, high, owners, allowed);
    if (remaining == 0 || !inOrder(top.low, high)) {
      return remaining;
    }
    if (inOrder(low, top.high)) {
      owners.accept(top.owner);
      remaining--;
    }
    return remaining == 0 ? 0 : visit(top.right, low, high, owners, remaining);
  }
}
