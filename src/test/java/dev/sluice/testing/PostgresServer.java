package dev.sluice.testing;

import java.util.Map;

/** Runs one throw-away Postgres cluster, always on the same port. */
interface PostgresServer extends AutoCloseable {
  String USER = "postgres";

  String host();

  /** Starts the server with exactly these settings, stopping it first if it runs. */
  void restart(Map<String, String> settings);

  /** Stops the server and sets the upper half of its transaction ids. */
  void stopAndSetEpoch(int epoch);

  /** Stops the server and copies its files. */
  void stopAndBackUp();

  /** Stops the server and puts the last copy in place of its files. */
  void stopAndRestore();

  @Override
  void close();
}
