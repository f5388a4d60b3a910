package dev.sluice.testing;

import dev.sluice.store.Store;

/** An empty storage database of a test's own. */
public interface TestStorage extends AutoCloseable {
  String uri();

  /** Each store that is opened stands for one process. */
  Store open();

  /** Counts the records of one kind, such as row_states. */
  long count(String records);

  /** Acts as another process that takes over, even from a leader whose lease has not run out. */
  void takeLeaseForGood();

  /** Copies one state of every record, and returns the action that puts it back in one step. */
  Runnable backUp();

  @Override
  void close();
}
