package dev.sluice.store.postgres;

import dev.sluice.store.NotificationLoop;
import dev.sluice.store.StoreKey;
import dev.sluice.store.StoreListener;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import javax.sql.DataSource;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** Hears of other processes' writes by {@code LISTEN}. */
final class Notifications extends NotificationLoop {
  /** The payload is the id of the process that committed. */
  static final String COMMITS = "sluice_commits";

  static final String PLANS = "sluice_plans";

  /** The payload is the id of the process that took the request. */
  static final String WRITE_CHECKPOINTS = "sluice_write_checkpoints";

  /** The payload is the id of the process that made the request. */
  static final String REQUESTS = "sluice_requests";

  /** The payload is the bucket's key, in hex. */
  static final String COMPACTIONS = "sluice_compactions";

  private static final int PING_AFTER_MILLIS = 5000;

  private final DataSource database;
  private final String processId;

  Notifications(Connections connections, String processId, StoreListener listener) {
    super(listener);
    this.database = connections.direct("listener", Connections.SHORT_TIMEOUT);
    this.processId = processId;
  }

  @Override
  protected void listen() throws SQLException {
    try (Connection connection = database.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(
          "LISTEN "
              + String.join("; LISTEN ", COMMITS, PLANS, WRITE_CHECKPOINTS, REQUESTS, COMPACTIONS));
      connected();
      PGConnection postgres = connection.unwrap(PGConnection.class);
      while (isOpen()) {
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
}
