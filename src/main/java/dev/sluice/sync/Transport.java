package dev.sluice.sync;

import java.io.IOException;

/** Carries one stream's lines to its client. */
interface Transport {
  /** Whether lines are BSON documents, rather than NDJSON. */
  boolean isBson();

  /** Has the action run, on any thread, once the client is known to have gone. */
  void whenGone(Runnable action);

  /** Memory is short, so little should be queued for a client that does not read. */
  void queueLess() throws IOException;

  /**
   * Sends whole lines at once, and blocks while the client is not ready for them.
   *
   * @throws IOException if the client has gone
   */
  void send(byte[] lines, int length) throws IOException;
}
