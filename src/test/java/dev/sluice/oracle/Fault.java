package dev.sluice.oracle;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** What can strike, and how often beside the others. */
enum Fault {
  KILL(4),
  TERMINATE(1),
  /** SIGSTOP for less than the lease lasts. */
  PAUSE(7),
  /** SIGSTOP until the other process can take over. */
  FREEZE(4),
  RESTART_SOURCE(2),
  RESTART_STORE(2),
  DROP_SLOT(1),
  CUT_SOURCE(7),
  CUT_STORE(7),
  STALL_SOURCE(6),
  STALL_STORE(6),
  REFUSE_SOURCE(2),
  REFUSE_STORE(2),
  /** A write to the store arrives long after its sender has given up on it. */
  LATE_WRITE(4),
  /** A write reaches the store, but its sender hears only that the connection has ended. */
  LOST_ANSWER(4),
  /** A write arrives just after a third party has taken the lease. */
  OVERTAKEN_WRITE(3),
  COMPACT(7),
  /** Takes as long to notice as the longest timeout, so only long runs have it. */
  SWALLOW(0),
  REDEPLOY(12),
  REPROCESS(1),
  CUT_CLIENTS(5),
  STALL_CLIENTS(3),
  RECONNECT(7),
  NEW_CLIENT(7),
  SLOW_CLIENT(3),
  DELETE_SHAPE(4);

  /**
   * A short run must not depend on luck. Here the standby is up when the leader freezes, and no
   * restart of the store drops a late write.
   */
  static final List<Fault> FIRST_STORM =
      List.of(
          RESTART_STORE,
          STALL_STORE,
          LATE_WRITE,
          OVERTAKEN_WRITE,
          COMPACT,
          LOST_ANSWER,
          FREEZE,
          REDEPLOY,
          KILL,
          CUT_SOURCE,
          STALL_SOURCE,
          CUT_STORE,
          RESTART_SOURCE,
          PAUSE);

  private final int weight;

  Fault(int weight) {
    this.weight = weight;
  }

  /** A gentle fault leaves the leader in place, and lets its background clean-up run. */
  boolean isGentle() {
    return compareTo(REDEPLOY) >= 0;
  }

  static List<Fault> weighted() {
    return Stream.of(values())
        .flatMap(fault -> Collections.nCopies(fault.weight, fault).stream())
        .toList();
  }
}
