package dev.sluice.sync;

import dev.sluice.auth.ClientToken;
import dev.sluice.plan.run.SyncRequest;
import dev.sluice.replication.Admission;
import dev.sluice.replication.Deployments;
import dev.sluice.store.LogStore;
import dev.sluice.sync.WatchIndex.Watch;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Serves this process's streams, from a feed of commits and caches that they all share. */
public final class SyncService implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SyncService.class);

  private final LogStore log;
  private final Deployments deployments;
  private final Admission admission;
  private final SyncLimits limits;
  private final ClientMemory memory;
  private final RequestBodies bodies;
  private final Semaphore seats;
  private final Set<OpenStream> open = ConcurrentHashMap.newKeySet();
  private final WriteCheckpointDesk desk;
  private volatile @Nullable Serving serving;
  private volatile boolean closed;

  public SyncService(
      LogStore log, Deployments deployments, Admission admission, SyncLimits limits) {
    this(
        log, deployments, admission, limits, ClientMemory.ofHeap(Runtime.getRuntime().maxMemory()));
  }

  SyncService(
      LogStore log,
      Deployments deployments,
      Admission admission,
      SyncLimits limits,
      ClientMemory memory) {
    this.memory = memory;
    bodies = new RequestBodies(limits.maxBuckets(), memory.requests());
    this.log = log;
    this.deployments = deployments;
    this.admission = admission;
    this.limits = limits;
    seats = new Semaphore(limits.maxConnections());
    desk =
        new WriteCheckpointDesk(
            log,
            () -> {
              Serving now = serving();
              return now.entitlements.deploymentAt(now.served());
            });
  }

  public void start() {
    SyncMetrics.register();
    renew();
  }

  /** Throws an {@link ApiException} if this process may not serve. */
  private Serving serving() {
    requireOpen();
    Serving known = serving;
    Serving now = known == null || known.hasEnded() ? renew() : known;
    // Asked last, so that a refusal which comes later finds this one to end.
    if (admission.refusal().isPresent()) {
      throw ApiException.unavailable(
          "The service's storage may belong to another source. Its log has the cause.");
    }
    return now;
  }

  private synchronized Serving renew() {
    requireOpen();
    Serving now = serving;
    while (now == null || now.hasEnded()) {
      endStreams();
      now = new Serving(log, deployments, limits, memory);
      serving = now;
    }
    return now;
  }

  public synchronized void endStreams() {
    if (serving != null) {
      serving.close();
    }
  }

  public int openStreams() {
    return limits.maxConnections() - seats.availablePermits();
  }

  public long operationsSent() {
    return SyncMetrics.OPERATIONS.sum();
  }

  public Stream<OpenStream> streams() {
    return open.stream();
  }

  /** What a client with these claims would be served for this body of a stream request. */
  public Access access(String claimsJson, JsonNode body) {
    Serving now = serving();
    now.feed.catchUp();
    return Access.of(StreamRequest.of(body).withClaims(claimsJson), now.served(), now.entitlements);
  }

  /**
   * The same one for as long as what was read through it stays true.
   *
   * @throws ApiException if nothing may be served
   */
  public LogReader reader() {
    Serving now = serving();
    now.checkpoint();
    return now.reader;
  }

  RequestBodies bodies() {
    return bodies;
  }

  /**
   * Runs a stream on the caller's thread, until its token expires, its client goes or the service
   * closes.
   *
   * @throws ApiException if the stream is refused or fails, perhaps after lines have been sent
   * @throws IOException if the client has gone
   */
  void stream(ClientToken token, StreamRequest request, Transport transport) throws IOException {
    requireOpen();
    if (!seats.tryAcquire()) {
      throw new ApiException(
          429,
          "PSYNC_S2304",
          "Too many connections: the limit is " + limits.maxConnections() + ".",
          "See api.parameters.max_concurrent_connections.");
    }
    var shown = new OpenStream(new Device(token.userId(), request.clientId()));
    open.add(shown);
    SyncMetrics.STREAMS.incrementAndGet();
    try {
      Serving now = serving();
      try (Watch watch = now.index.open()) {
        transport.whenGone(watch::end);
        connect(now, token, request, transport, watch).run(shown);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      throw refusal(e);
    } finally {
      open.remove(shown);
      SyncMetrics.STREAMS.decrementAndGet();
      seats.release();
    }
  }

  /** Makes a request for a write checkpoint, and throws any failure as an {@link ApiException}. */
  long withDesk(ToLongFunction<WriteCheckpointDesk> request) {
    requireOpen();
    try {
      return request.applyAsLong(desk);
    } catch (RuntimeException e) {
      throw refusal(e);
    }
  }

  private ApiException refusal(RuntimeException failure) {
    if (failure instanceof ApiException refusal) {
      LOG.debug("Refused a client: {}", refusal.getMessage());
      return refusal;
    }
    requireOpen();
    LOG.error("A client's request failed.", failure);
    return new ApiException(
        500, "PSYNC_S2001", "Something went wrong. The service's log has the cause.", null);
  }

  private Connection connect(
      Serving now, ClientToken token, StreamRequest request, Transport transport, Watch watch) {
    if (request.resumeAfter().values().stream().anyMatch(op -> op > 0)) {
      // Another process may have been taking it to a newer checkpoint, and left out the row
      // versions
      // that are no longer current at that one.
      now.feed.catchUpTogether();
    }
    boolean isAhead = now.entitlements.isAhead(request, now.served());
    var device = new Device(token.userId(), request.clientId());
    if (request.clientId() != null && (isAhead || now.entitlements.isFromElsewhere(request))) {
      desk.adopt(device);
    }
    // The store may have gone back. Only the source can tell, and only this client waits for that.
    if (isAhead && !admission.isLevel()) {
      throw ApiException.unavailable("This client has newer data than the service has at present.");
    }
    SyncRequest wanted = request.withClaims(token.claimsJson());
    return new Connection(
        now.feed,
        now.index,
        now.chunks,
        watch,
        new ClientView(wanted, device, request.resumeAfter(), now.entitlements, now.buckets, watch),
        new ExpiryNotices(System.currentTimeMillis(), token.expiresAt().toEpochMilli()),
        () -> new Lines(transport, request.rowsAsText(), memory));
  }

  private void requireOpen() {
    if (closed) {
      throw ApiException.unavailable("The service is shutting down.");
    }
  }

  /** Ends the open streams and refuses new ones. */
  @Override
  public void close() {
    closed = true;
    endStreams();
  }
}
