package dev.sluice.shapes;

import dev.sluice.replication.ShapeException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A place in a shape's log. A request returns what lies after it. */
sealed interface Offset {
  Pattern FORM = Pattern.compile("(\\d{1,18})_(\\d{1,18}|inf)");

  enum Named implements Offset {
    START,
    NOW;

    @Override
    public String toString() {
      return this == START ? "-1" : "now";
    }
  }

  /** The end of one page of the snapshot, counted from 0. */
  record SnapshotPage(long number) implements Offset {
    static final SnapshotPage LAST = new SnapshotPage(Long.MAX_VALUE);

    @Override
    public String toString() {
      return equals(LAST) ? "0_inf" : "0_" + number;
    }
  }

  /**
   * A streamed change, by its {@code lsn} and {@code op_position}. Operation 0 stands for the whole
   * transaction, because a client makes that offset from an up-to-date.
   */
  record Change(long position, long operation) implements Offset {
    /** Whether a client at this offset has that change. */
    boolean reaches(Change change) {
      return change.position < position
          || (change.position == position && (operation == 0 || change.operation <= operation));
    }

    @Override
    public String toString() {
      return position + "_" + (operation == Long.MAX_VALUE ? "inf" : operation);
    }
  }

  static Offset parse(String text) {
    if (text.equals("-1") || text.equals("now")) {
      return text.equals("now") ? Named.NOW : Named.START;
    }
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw new ShapeException(
          "offset", "Give -1, now, or the electric-offset of an earlier response.");
    }
    long position = Long.parseLong(parts.group(1));
    long within = parts.group(2).equals("inf") ? Long.MAX_VALUE : Long.parseLong(parts.group(2));
    return position == 0 ? new SnapshotPage(within) : new Change(position, within);
  }
}
