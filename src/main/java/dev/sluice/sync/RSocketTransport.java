package dev.sluice.sync;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.util.Blocker;
import org.eclipse.jetty.websocket.core.CoreSession;
import org.eclipse.jetty.websocket.core.Frame;
import org.eclipse.jetty.websocket.core.OpCode;

/** Sends each line as a frame of one RSocket stream, as far as the client has given credit. */
final class RSocketTransport implements Transport {
  private final CoreSession socket;
  private final int stream;
  private final long lifetimeNanos;
  private final CompletableFuture<Boolean> gone = new CompletableFuture<>();
  private volatile long heardAt = System.nanoTime();
  private long credit;

  /** A client is dropped once it has been silent, or has withheld credit, for its lifetime. */
  RSocketTransport(CoreSession socket, int stream, Duration lifetime) {
    this.socket = socket;
    this.stream = stream;
    this.lifetimeNanos = lifetime.toNanos();
  }

  int stream() {
    return stream;
  }

  @Override
  public boolean isBson() {
    return true;
  }

  @Override
  public void whenGone(Runnable action) {
    var _ = gone.thenRun(action);
  }

  @Override
  public void queueLess() {
    // The client's credit limits that already.
  }

  @Override
  public void send(byte[] lines, int length) throws IOException {
    // The socket's own idle timeout would take these writes for signs of life.
    if (System.nanoTime() - heardAt > lifetimeNanos) {
      throw new IOException("The client has fallen silent.");
    }
    ByteBuffer lengths = ByteBuffer.wrap(lines).order(ByteOrder.LITTLE_ENDIAN);
    for (int at = 0; at < length; ) {
      int size = lengths.getInt(at);
      boolean moreFollowsAtOnce = takeCredit() > 0 && at + size < length;
      var frame = new Frame(OpCode.BINARY, RSocketFrame.next(stream, lines, at, size));
      SyncMetrics.SENT_BYTES.increment(size);
      try (Blocker.Callback written = Blocker.callback()) {
        socket.sendFrame(frame, written, moreFollowsAtOnce);
        written.block();
      }
      at += size;
    }
  }

  void heard() {
    heardAt = System.nanoTime();
  }

  synchronized void addCredit(int lines) {
    credit = Math.min(credit + lines, Integer.MAX_VALUE);
    notifyAll();
  }

  synchronized void stop() {
    gone.complete(true);
    notifyAll();
  }

  /** Returns how much is left. */
  private synchronized long takeCredit() throws IOException {
    long deadline = System.nanoTime() + lifetimeNanos;
    try {
      while (credit == 0 && !gone.isDone() && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
    if (credit == 0 || gone.isDone()) {
      throw new IOException("The client has gone, or asks for nothing more.");
    }
    return --credit;
  }
}
