package dev.sluice.source.postgres;

import static dev.sluice.source.postgres.PostgresSource.PUBLICATION;

import dev.sluice.source.ChangeStream;
import dev.sluice.source.StreamEvent;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/**
 * Reads a slot. A thread of its own sends the status messages, so that the source keeps the
 * connection while the reader pauses.
 */
final class SlotStream implements ChangeStream {
  private static final String UNDEFINED_OBJECT = "42704";
  private static final long STATUS_MILLIS = 200;

  /** Long, since the status thread does this work. */
  private static final int DRIVER_STATUS_SECONDS = 60;

  private final Session session;
  private final Slots slots;
  private final String slot;
  private final SlotLink link;
  private final PGReplicationStream stream;
  private final PgOutput messages = new PgOutput();
  private final AtomicLong confirmed = new AtomicLong();
  private final ScheduledExecutorService status =
      Executors.newSingleThreadScheduledExecutor(
          Thread.ofPlatform().name("source-status").daemon().factory());
  private volatile @Nullable SQLException statusFailure;
  private boolean isInTransaction;
  private long delivered;

  private SlotStream(Session session, Slots slots, String slot, long position) throws SQLException {
    this.session = session;
    this.slots = slots;
    this.slot = slot;
    delivered = position;

    // A session that streams takes no more queries.
    int processId = session.processId();
    stream =
        session
            .driver()
            .getReplicationAPI()
            .replicationStream()
            .logical()
            .withSlotName(slot)
            .withStartPosition(LogSequenceNumber.valueOf(position))
            .withSlotOption("proto_version", 1)
            .withSlotOption("publication_names", PUBLICATION)
            .withSlotOption("messages", true)
            .withStatusInterval(DRIVER_STATUS_SECONDS, TimeUnit.SECONDS)
            .withAutomaticFlush(false)
            .start();
    link = slots.watch(session, processId, slot);
  }

  /** Takes over the session. */
  static SlotStream open(Session session, Slots slots, String slot, long position) {
    try {
      var opened = new SlotStream(session, slots, slot, position);
      var _ =
          opened.status.scheduleWithFixedDelay(
              opened::sendStatus, STATUS_MILLIS, STATUS_MILLIS, TimeUnit.MILLISECONDS);
      return opened;
    } catch (SQLException e) {
      session.close();
      throw new PostgresException("Could not read replication slot " + slot, e);
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  @Override
  public @Nullable StreamEvent poll() {
    try {
      for (ByteBuffer message = stream.readPending();
          message != null;
          message = stream.readPending()) {
        link.heard();
        StreamEvent event = messages.parse(message);
        if (event instanceof StreamEvent.Begin) {
          isInTransaction = true;
        } else if (event instanceof StreamEvent.Commit(long position)) {
          isInTransaction = false;
          delivered = position;
        }
        if (event != null) {
          return event;
        }
      }
      return whenIdle();
    } catch (SQLException e) {
      if (UNDEFINED_OBJECT.equals(e.getSQLState())) {
        slots.foundOlderThanPublication(slot);
      }
      throw link.explain(new PostgresException("The change stream failed", e));
    }
  }

  private @Nullable StreamEvent whenIdle() throws SQLException {
    SQLException failure = statusFailure;
    if (failure != null) {
      throw failure;
    }
    long received = stream.getLastReceiveLSN().asLong();
    if (!isInTransaction && received > delivered) {
      link.heard();
      delivered = received;
      return new StreamEvent.Heartbeat(received);
    }
    return null;
  }

  @Override
  public void confirm(long position) {
    confirmed.accumulateAndGet(position, Math::max);
  }

  private void sendStatus() {
    var position = LogSequenceNumber.valueOf(confirmed.get());
    try {
      stream.setFlushedLSN(position);
      stream.setAppliedLSN(position);
      stream.forceUpdateStatus();
    } catch (SQLException e) {
      statusFailure = e;
      status.shutdown();
    }
  }

  @Override
  public void close() {
    status.shutdownNow();
    link.close();
    // Closing the driver's stream first would read the rest of a transaction, however large.
    session.close();
  }
}
