package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A TCP proxy on the loopback address that fails as networks do. A test puts it between a process
 * and a server of the test's own.
 */
public final class FaultProxy implements AutoCloseable {
  private record Trap(String text, CompletableFuture<Optional<Runnable>> delivery) {}

  private final String target;
  private final InetSocketAddress server;
  private final ServerSocket listener;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private volatile CountDownLatch stall = new CountDownLatch(0);
  private volatile boolean isRefusing;
  private volatile boolean isHidingProcessIds;
  private volatile Trap trap;

  /** Forwards to the host and port of a URI, such as a database's or a process's. */
  public FaultProxy(String uri) {
    target = uri;
    URI parsed = URI.create(uri);
    server = new InetSocketAddress(parsed.getHost(), parsed.getPort());
    try {
      listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Thread.ofVirtual().start(this::accept);
  }

  /** The URI that was given, but leading through this proxy. */
  public String uri() {
    return target.replace(
        server.getHostString() + ":" + server.getPort(), "127.0.0.1:" + listener.getLocalPort());
  }

  /** Closes every open connection at both ends. Bytes on their way are lost. */
  public void cut() {
    links.forEach(Link::close);
  }

  /** Holds back all that is sent, on new connections too, until {@link #resume} delivers it. */
  public synchronized void stall() {
    if (stall.getCount() == 0) {
      stall = new CountDownLatch(1);
    }
  }

  /**
   * Makes the open connections silent for good, as when a firewall forgets them: what is sent is
   * dropped, and neither end learns that the other has closed. New connections work.
   */
  public void swallow() {
    links.forEach(link -> link.isSwallowing = true);
  }

  /**
   * Waits for a client to send this text, and then tells it that the connection has ended. What it
   * sent reaches the server when the result is run, like a packet that was long on its way.
   *
   * @return empty if no client sent the text in time
   */
  public Optional<Runnable> strand(String text, Duration patience) {
    var wanted = new Trap(text, new CompletableFuture<>());
    trap = wanted;
    return wanted
        .delivery()
        .completeOnTimeout(Optional.empty(), patience.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  /** Closes each new connection at once, until {@link #resume}. Open ones go on. */
  public void refuse() {
    isRefusing = true;
  }

  /** Tells new clients of Postgres a made-up process id, as proxies do that route cancellations. */
  public void hideProcessIds() {
    isHidingProcessIds = true;
  }

  /** Ends a stall and a refusal. */
  public synchronized void resume() {
    isRefusing = false;
    stall.countDown();
  }

  @Override
  public void close() {
    closeQuietly(listener);
    cut();
    resume();
  }

  private void accept() {
    try {
      while (true) {
        var link = new Link(listener.accept());
        links.add(link);
        Thread.ofVirtual().start(link::open);
      }
    } catch (IOException _) {
      // Closed.
    }
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException _) {
      // It is of no more use either way.
    }
  }

  private final class Link {
    private final Socket near;
    private final Socket far = new Socket();
    private final AtomicInteger openEnds = new AtomicInteger(2);
    private volatile boolean isSwallowing;

    Link(Socket near) {
      this.near = near;
    }

    void open() {
      if (isRefusing) {
        close();
        return;
      }
      try {
        far.connect(server);
        near.setTcpNoDelay(true);
        far.setTcpNoDelay(true);
        Thread.ofVirtual().start(() -> forward(far, near));
        forward(near, far);
      } catch (IOException _) {
        close();
      }
    }

    private void forward(Socket from, Socket to) {
      var buffer = new byte[32 * 1024];
      try {
        int length;
        do {
          length = from.getInputStream().read(buffer);
          stall.await();
          if (from.equals(near) && length > 0) {
            waitIfTrapped(buffer, length);
          }
          if (from.equals(far) && length > 0 && isHidingProcessIds) {
            hideProcessId(buffer, length);
          }
          if (length > 0 && !isSwallowing) {
            to.getOutputStream().write(buffer, 0, length);
          }
        } while (length >= 0);
      } catch (IOException | InterruptedException _) {
        // One end has gone.
      }
      if (openEnds.decrementAndGet() == 0 || !isSwallowing) {
        close();
      }
    }

    private static void hideProcessId(byte[] received, int length) {
      String backendKeyData = "K\0\0\0\f";
      int at = new String(received, 0, length, ISO_8859_1).indexOf(backendKeyData);
      if (at >= 0) {
        received[at + backendKeyData.length()] = Byte.MAX_VALUE;
      }
    }

    private void waitIfTrapped(byte[] sent, int length) throws IOException, InterruptedException {
      Trap set = trap;
      if (set == null
          || set.delivery().isDone()
          || !new String(sent, 0, length, UTF_8).contains(set.text())) {
        return;
      }
      var arrival = new CountDownLatch(1);
      if (set.delivery().complete(Optional.of(arrival::countDown))) {
        links.remove(this);
        near.shutdownOutput();
        arrival.await();
      }
    }

    void close() {
      closeQuietly(near);
      closeQuietly(far);
      links.remove(this);
    }
  }
}
