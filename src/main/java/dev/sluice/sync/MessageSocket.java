package dev.sluice.sync;

import static java.util.Objects.requireNonNull;

import dev.sluice.auth.ClientTokens;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Scheduler;
import org.eclipse.jetty.websocket.core.CloseStatus;
import org.eclipse.jetty.websocket.core.CoreSession;
import org.eclipse.jetty.websocket.core.Frame;
import org.eclipse.jetty.websocket.core.FrameHandler;
import org.eclipse.jetty.websocket.core.OpCode;
import org.jspecify.annotations.Nullable;

/**
 * One WebSocket, whose messages go to an {@link RSocketSession} one at a time. Nothing more is read
 * until a message has been handled and its answer written, so neither can pile up.
 */
final class MessageSocket implements FrameHandler {
  /** How long a socket may be without a stream, before it or after it, however much it says. */
  private static final Duration GRACE = Duration.ofSeconds(30);

  private final Scheduler scheduler;
  private final RSocketSession listener;
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private volatile @Nullable CoreSession session;
  private volatile Scheduler.Task deadline = () -> false;
  private @Nullable IncomingBytes message;

  MessageSocket(Scheduler scheduler, SyncService service, ClientTokens tokens) {
    this.scheduler = scheduler;
    this.listener = new RSocketSession(this, service, tokens);
  }

  CoreSession session() {
    return requireNonNull(session);
  }

  /** Lifts the deadline, now that a stream has begun. */
  void keepOpen(Duration idleTimeout, Runnable onEnd) {
    deadline.cancel();
    session().setIdleTimeout(idleTimeout);
    var _ = ended.thenRun(onEnd);
  }

  /** Reads on until the client closes too, or it might lose the last frame to a reset. */
  void closeWith(ByteBuffer lastFrame) {
    if (ended.complete(true)) {
      startDeadline();
      session().sendFrame(new Frame(OpCode.BINARY, lastFrame), Callback.NOOP, false);
      session().close(CloseStatus.NORMAL, "", Callback.NOOP);
    }
  }

  void abort() {
    ended.complete(true);
    session().abort();
  }

  @Override
  public void onOpen(CoreSession opened, Callback callback) {
    session = opened;
    startDeadline();
    callback.succeeded();
    opened.demand();
  }

  @Override
  public void onFrame(Frame frame, Callback callback) {
    Frame answer =
        switch (frame.getOpCode()) {
          case OpCode.PING -> new Frame(OpCode.PONG, Frame.copy(frame).getPayload());
          case OpCode.PONG, OpCode.CLOSE -> null;
          default -> receive(frame);
        };
    boolean last = frame.getOpCode() == OpCode.CLOSE;
    callback.succeeded();
    if (answer != null) {
      session().sendFrame(answer, Callback.from(session()::demand, _ -> abort()), false);
    } else if (!last) {
      session().demand();
    }
  }

  @Override
  public void onError(Throwable cause, Callback callback) {
    callback.succeeded();
  }

  @Override
  public void onClosed(CloseStatus status, Callback callback) {
    ended.complete(true);
    deadline.cancel();
    dropMessage();
    callback.succeeded();
  }

  private synchronized @Nullable Frame receive(Frame piece) {
    if (ended.isDone()) {
      return null;
    }
    try {
      if (message == null) {
        message = listener.nextMessage();
      }
      if (piece.hasPayload()) {
        message.add(piece.getPayload().slice());
      }
      if (!piece.isFin()) {
        return null;
      }
      ByteBuffer answer = listener.receive(message.content());
      dropMessage();
      return answer == null ? null : new Frame(OpCode.BINARY, answer);
    } catch (ApiException e) {
      dropMessage();
      listener.refuse(e);
      return null;
    }
  }

  private synchronized void dropMessage() {
    if (message != null) {
      message.close();
      message = null;
    }
  }

  private void startDeadline() {
    deadline.cancel();
    deadline = scheduler.schedule(this::abort, GRACE);
  }
}
