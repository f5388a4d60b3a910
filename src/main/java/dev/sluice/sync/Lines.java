package dev.sluice.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.plan.run.Resolution.ListedStream;
import dev.sluice.plan.run.Resolution.Reason;
import dev.sluice.plan.run.Resolution.StreamError;
import dev.sluice.store.ChunkReader;
import dev.sluice.store.OpKind;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Writes the protocol's lines, and joins small ones into one write to the transport. The buffer
 * stays small unless there is room for more in the memory that clients share.
 */
final class Lines implements AutoCloseable {
  private static final int INITIAL_BYTES = 2 << 10;
  private static final int SMALL_BYTES = 24 << 10;
  private static final int ROOMY_BYTES = 240 << 10;

  /** A page of chunks, one of them decompressed, the buffer, and the transport's copy of it. */
  private static final int HEAP_WHEN_ROOMY = 2 << 20;

  /** In its chunk, in a buffer that has doubled, and in the transport's copy. */
  private static final int HEAP_PER_ROW_BYTE = 4;

  private static final Map<OpKind, byte[]> KIND_NAMES = new EnumMap<>(OpKind.class);

  static {
    for (OpKind kind : OpKind.values()) {
      KIND_NAMES.put(kind, kind.name().getBytes(UTF_8));
    }
  }

  private final Transport transport;
  private final boolean rowsAsText;
  private final MemoryBudget.Share pageShare;
  private final MemoryBudget.Share rowShare;
  private DocumentWriter out;
  private int sendAt = SMALL_BYTES;
  private boolean wasRefusedRoom;
  private int unsentOperations;

  Lines(Transport transport, boolean rowsAsText, ClientMemory memory) {
    this.transport = transport;
    this.rowsAsText = rowsAsText;
    pageShare = memory.pages().share();
    rowShare = memory.largeRows().share();
    out = newWriter();
  }

  private DocumentWriter newWriter() {
    return transport.isBson()
        ? new BsonWriter(INITIAL_BYTES)
        : new NdjsonWriter(INITIAL_BYTES, rowsAsText);
  }

  /** Whether the buffer is large, and the caller may hold a page of chunks while it is sent. */
  boolean isRoomy() {
    return sendAt == ROOMY_BYTES;
  }

  /** Becomes roomy if this much data calls for that, and the memory is free. */
  void expect(long bytes) throws IOException {
    if (bytes <= SMALL_BYTES) {
      return;
    }
    if (pageShare.tryGrowTo(HEAP_WHEN_ROOMY)) {
      sendAt = ROOMY_BYTES;
    } else if (!wasRefusedRoom) {
      wasRefusedRoom = true;
      transport.queueLess();
    }
  }

  /** Whether the caller may hold this much beside a page, until these lines are closed. */
  boolean mayHold(long bytes) {
    return bytes <= SMALL_BYTES || pageShare.tryGrowTo(HEAP_WHEN_ROOMY + bytes);
  }

  /** Whether a row of this size can be written now. */
  boolean admits(int rowBytes) {
    return rowBytes <= sendAt || rowShare.tryGrowTo((long) HEAP_PER_ROW_BYTE * rowBytes);
  }

  /** Sends what there is, and waits until a row of this size can be written. */
  void awaitRoom(int rowBytes) throws IOException, InterruptedException {
    flush();
    rowShare.await((long) HEAP_PER_ROW_BYTE * rowBytes);
  }

  /** Opens a round, with a checkpoint or a checkpoint_diff. */
  void announce(Round round) throws IOException {
    List<ListedStream> streams = round.streams();
    start(streams != null ? Field.CHECKPOINT : Field.CHECKPOINT_DIFF);
    out.digits(Field.LAST_OP_ID, round.op());
    if (round.writeCheckpoint() != 0) {
      out.digits(Field.WRITE_CHECKPOINT, round.writeCheckpoint());
    }
    out.startArray(streams != null ? Field.BUCKETS : Field.UPDATED_BUCKETS);
    round.announced().forEach(this::bucket);
    out.endArray();
    if (streams != null) {
      out.startArray(Field.STREAMS);
      streams.forEach(this::stream);
    } else {
      out.startArray(Field.REMOVED_BUCKETS);
      round.removed().forEach(name -> text(Field.ELEMENT, name));
    }
    out.endArray();
    end();
    flushIfFull();
  }

  void startData(ClientBucket bucket) {
    start(Field.DATA);
    text(Field.BUCKET, bucket.grant().name());
    out.digits(Field.AFTER, bucket.position());
    out.startArray(Field.DATA);
  }

  /** Writes the operation as this kind, which is its own or a MOVE. */
  void operation(ChunkReader op, OpKind kind) {
    unsentOperations++;
    out.startObject(Field.ELEMENT);
    out.digits(Field.OP_ID, op.op());
    byte[] name = Objects.requireNonNull(KIND_NAMES.get(kind));
    out.text(Field.OP, name, 0, name.length);
    out.integer(Field.CHECKSUM, op.checksum());
    if (kind == OpKind.PUT || kind == OpKind.REMOVE) {
      out.text(Field.OBJECT_TYPE, op.buffer(), op.typeOffset(), op.typeLength());
      out.text(Field.OBJECT_ID, op.buffer(), op.idOffset(), op.idLength());
      out.digits(Field.SUBKEY, op.subkey());
      if (kind == OpKind.PUT) {
        out.row(Field.DATA, op.buffer(), op.dataOffset(), op.dataLength());
      } else {
        out.nothing(Field.DATA);
      }
    }
    out.endObject();
  }

  /** Whether the line being written should end, so that the buffer can be sent. */
  boolean isFull() {
    return out.size() >= sendAt;
  }

  void endData(ClientBucket bucket) {
    out.endArray();
    out.bool(Field.HAS_MORE, bucket.hasMore());
    out.digits(Field.NEXT_AFTER, bucket.position());
    end();
  }

  /** Is sent at once, because what follows it is less urgent. */
  void partiallyComplete(long op, int priority) throws IOException {
    start(Field.PARTIAL_CHECKPOINT_COMPLETE);
    out.digits(Field.LAST_OP_ID, op);
    out.integer(Field.PRIORITY, priority);
    end();
    flush();
  }

  void complete(long op) {
    start(Field.CHECKPOINT_COMPLETE);
    out.digits(Field.LAST_OP_ID, op);
    end();
  }

  void tokenExpiresIn(int seconds) {
    out.startLine();
    out.integer(Field.TOKEN_EXPIRES_IN, seconds);
    out.endLine();
  }

  void flush() throws IOException {
    if (out.size() > 0) {
      SyncMetrics.OPERATIONS.add(unsentOperations);
      SyncMetrics.SYNCED_BYTES.increment(out.size());
      unsentOperations = 0;
      transport.send(out.buffer(), out.size());
      out.clear();
      rowShare.close();
      if (out.buffer().length > 3 * sendAt) {
        out = newWriter();
      }
    }
  }

  void flushIfFull() throws IOException {
    if (isFull()) {
      flush();
    }
  }

  @Override
  public void close() {
    pageShare.close();
    rowShare.close();
  }

  private void bucket(ClientBucket bucket) {
    out.startObject(Field.ELEMENT);
    text(Field.BUCKET, bucket.grant().name());
    out.integer(Field.CHECKSUM, bucket.checksum());
    out.integer(Field.COUNT, Math.clamp(bucket.count(), 0, Integer.MAX_VALUE));
    out.integer(Field.PRIORITY, bucket.grant().priority());
    out.startArray(Field.SUBSCRIPTIONS);
    for (Reason reason : bucket.grant().reasons()) {
      out.startObject(Field.ELEMENT);
      out.integer(reason.byDefault() ? Field.DEFAULT : Field.SUB, reason.index());
      out.endObject();
    }
    out.endArray();
    out.endObject();
  }

  private void stream(ListedStream stream) {
    out.startObject(Field.ELEMENT);
    text(Field.NAME, stream.name());
    out.bool(Field.IS_DEFAULT, stream.isDefault());
    out.startArray(Field.ERRORS);
    for (StreamError error : stream.errors()) {
      out.startObject(Field.ELEMENT);
      Integer subscription = error.subscription();
      if (subscription == null) {
        text(Field.SUBSCRIPTION, "default");
      } else {
        out.integer(Field.SUBSCRIPTION, subscription);
      }
      text(Field.MESSAGE, error.message());
      out.endObject();
    }
    out.endArray();
    out.endObject();
  }

  private void text(Field field, String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    out.text(field, utf8, 0, utf8.length);
  }

  private void start(Field kind) {
    out.startLine();
    out.startObject(kind);
  }

  private void end() {
    out.endObject();
    out.endLine();
  }
}
