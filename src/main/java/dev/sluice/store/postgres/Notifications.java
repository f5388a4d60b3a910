package dev.sluice.store.postgres;

import dev.sluice.store.StoreKey;
import dev.sluice.store.StoreListener;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import javax.sql.DataSource;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens for other processes' writes, and reconnects for as long as it is open. */
final class Notifications implements AutoCloseable {
  /** The payload is the id of the process that committed. */
  static final String COMMITS = "sluice_commits";

  static final String PLANS = "sluice_plans";

  /** The payload is the id of the process that took the request. */
  static final String WRITE_CHECKPOINTS = "sluice_write_checkpoints";

  /** The payload is the id of the process that made the request. */
  static final String REQUESTS = "sluice_requests";

  /** The payload is the bucket's key, in hex. */
  static final String COMPACTIONS = "sluice_compactions";

  private static final Logger LOG = LoggerFactory.getLogger(Notifications.class);
  private static final Duration RETRY_DELAY = Duration.ofMillis(500);
  private static final int PING_AFTER_MILLIS = 5000;

  private final DataSource database;
  private final String processId;
  private final StoreListener listener;
  private final Thread thread;
  private volatile boolean closed;
  private boolean failing;

  Notifications(Connections connections, String processId, StoreListener listener) {
    this.database = connections.direct("listener", Connections.SHORT_TIMEOUT);
    this.processId = processId;
    this.listener = listener;
    // Interrupting a virtual thread ends its wait on a socket, which is how close() stops it.
    this.thread = Thread.ofVirtual().name("store-listener").start(this::run);
  }

  private void run() {
    while (!closed) {
      try (Connection connection = database.getConnection()) {
        listen(connection);
      } catch (SQLException | RuntimeException e) {
        if (!closed && !failing) {
          LOG.warn("Lost the storage database's notifications; reconnecting: {}", e.getMessage());
        }
        failing = true;
      }
      try {
        Thread.sleep(RETRY_DELAY);
      } catch (InterruptedException e) {
        return;
      }
    }
  }

  private void listen(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "LISTEN "
              + String.join("; LISTEN ", COMMITS, PLANS, WRITE_CHECKPOINTS, REQUESTS, COMPACTIONS));
      failing = false;
      listener.committedElsewhere();
      listener.planSaved();
      listener.writeCheckpointRequested();
      listener.requestQueued();
      PGConnection postgres = connection.unwrap(PGConnection.class);
      while (!closed) {
        PGNotification[] received = postgres.getNotifications(PING_AFTER_MILLIS);
        if (received.length == 0) {
          // A connection that the network has dropped is just as quiet as an idle one.
          statement.execute("SELECT 1");
        }
        deliver(received);
      }
    }
  }

  private void deliver(PGNotification[] received) {
    Set<String> channels = new HashSet<>();
    for (PGNotification notification : received) {
      if (notification.getName().equals(COMPACTIONS)) {
        listener.compacted(new StoreKey(HexFormat.of().parseHex(notification.getParameter())));
      } else if (!notification.getParameter().equals(processId)) {
        channels.add(notification.getName());
      }
    }
    if (channels.contains(COMMITS)) {
      listener.committedElsewhere();
    }
    if (channels.contains(REQUESTS)) {
      listener.requestQueued();
    }
    if (channels.contains(PLANS)) {
      listener.planSaved();
    }
    if (channels.contains(WRITE_CHECKPOINTS)) {
      listener.writeCheckpointRequested();
    }
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
  }
}
