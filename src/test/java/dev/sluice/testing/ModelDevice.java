package dev.sluice.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A device's local database. It applies lines as the SDKs do, but fails on any breach of the
 * protocol, where they would quietly download again. Not thread-safe.
 */
public final class ModelDevice {
  private record Key(String table, String id, String subkey) {}

  private record Put(long op, String json) {}

  private static final class Bucket {
    final List<JsonNode> unapplied = new ArrayList<>();
    final Map<Key, Put> entries = new HashMap<>();
    long position;
    int checksum;
  }

  private final Map<String, Bucket> buckets = new HashMap<>();
  private final Map<String, JsonNode> listed = new HashMap<>();
  private List<Bucket> visible = List.of();
  private boolean hasList;
  private long announcedOp;
  private long completedOp;
  private long announcedWrite;
  private long writeCheckpoint;
  private int checkpoints;
  private long operations;

  /** A table's rows as of the last completed checkpoint, ordered by their ids as text. */
  public List<JsonNode> rows(String table) {
    Map<String, Put> newest = new TreeMap<>();
    for (Bucket bucket : visible) {
      bucket.entries.forEach((key, put) -> {
        if (key.table().equals(table)) {
          newest.merge(key.id(), put, (a, b) -> a.op() > b.op() ? a : b);
        }
      });
    }
    return newest.values().stream().map(put -> JsonMapper.shared().readTree(put.json())).toList();
  }

  /** How many checkpoints it has completed. */
  public int checkpoints() {
    return checkpoints;
  }

  /** How many operations it has downloaded. */
  public long operations() {
    return operations;
  }

  /** The number that the last completed checkpoint carried, or 0. */
  public long writeCheckpoint() {
    return writeCheckpoint;
  }

  void hold(String bucketName, long op, String table) {
    var bucket = new Bucket();
    bucket.position = op;
    bucket.checksum = 1;
    bucket.entries.put(new Key(table, "old", ""), new Put(op, "{\"body\":\"stale\"}"));
    buckets.put(bucketName, bucket);
    visible = List.of(bucket);
  }

  /** Starts a connection, and returns the request's {@code buckets}. */
  List<Map<String, String>> resume() {
    hasList = false;
    return buckets.entrySet().stream()
        .map(held -> Map.of("name", held.getKey(), "after", "" + held.getValue().position))
        .toList();
  }

  /** Returns whether the line completed a checkpoint. */
  boolean apply(JsonNode line) {
    assertThat(line.size()).as("keys of a line").isOne();
    String kind = line.propertyNames().iterator().next();
    JsonNode body = line.get(kind);
    assertThat(hasList || kind.equals("checkpoint") || kind.equals("token_expires_in"))
        .as("%s follows a checkpoint", kind)
        .isTrue();
    switch (kind) {
      case "checkpoint" -> {
        hasList = true;
        listed.clear();
        announce(body, body.required("buckets"));
      }
      case "checkpoint_diff" -> {
        for (JsonNode name : body.required("removed_buckets")) {
          assertThat(listed.remove(name.stringValue())).as("removed bucket %s", name).isNotNull();
        }
        announce(body, body.required("updated_buckets"));
      }
      case "data" -> download(body);
      case "partial_checkpoint_complete" -> verify(body, body.required("priority").intValue());
      case "checkpoint_complete" -> complete(body);
      case "token_expires_in" -> assertThat(body.intValue()).isNotNegative();
      default -> throw new AssertionError("A line of unknown kind: " + kind);
    }
    return kind.equals("checkpoint_complete");
  }

  private void announce(JsonNode body, JsonNode entries) {
    announcedOp = opId(body, "last_op_id");
    announcedWrite = body.has("write_checkpoint") ? opId(body, "write_checkpoint") : 0;
    assertThat(entries.valueStream().map(entry -> entry.get("bucket"))).doesNotHaveDuplicates();
    for (JsonNode entry : entries) {
      String name = entry.required("bucket").stringValue();
      listed.put(name, entry);
      buckets.computeIfAbsent(name, _ -> new Bucket());
    }
    buckets.keySet().retainAll(listed.keySet());
  }

  private void download(JsonNode body) {
    String name = body.required("bucket").stringValue();
    Bucket bucket = buckets.get(name);
    assertThat(bucket).as("listed bucket %s", name).isNotNull();
    assertThat(body.required("data").size()).as("operations in a line").isPositive();
    for (JsonNode operation : body.required("data")) {
      long op = opId(operation, "op_id");
      if (op <= bucket.position || op > announcedOp) {
        throw new AssertionError(
            "Op %d of %s is not in (%d, %d].".formatted(op, name, bucket.position, announcedOp));
      }
      if (operation.required("op").stringValue().equals("CLEAR")) {
        bucket.checksum = 0;
      }
      bucket.position = op;
      bucket.checksum += checksum(operation);
      bucket.unapplied.add(operation);
      operations++;
    }
    assertThat(opId(body, "next_after")).isEqualTo(bucket.position);
  }

  private void verify(JsonNode body, int priority) {
    assertThat(opId(body, "last_op_id")).isEqualTo(announcedOp);
    listed.forEach((name, entry) -> {
      if (entry.required("priority").intValue() <= priority) {
        Bucket bucket = buckets.get(name);
        assertThat(bucket.checksum).as("checksum of %s", name).isEqualTo(checksum(entry));
        bucket.position = announcedOp;
      }
    });
  }

  private void complete(JsonNode body) {
    verify(body, Integer.MAX_VALUE);
    assertThat(announcedOp).as("a checkpoint's op id").isGreaterThanOrEqualTo(completedOp);
    completedOp = announcedOp;
    writeCheckpoint = announcedWrite;
    visible = List.copyOf(buckets.values());
    for (Bucket bucket : visible) {
      bucket.unapplied.forEach(operation -> applyTo(bucket.entries, operation));
      bucket.unapplied.clear();
    }
    checkpoints++;
  }

  private static void applyTo(Map<Key, Put> entries, JsonNode operation) {
    switch (operation.required("op").stringValue()) {
      case "PUT" ->
          entries.put(
              key(operation),
              new Put(opId(operation, "op_id"), operation.required("data").stringValue()));
      case "REMOVE" -> entries.remove(key(operation));
      case "CLEAR" -> entries.clear();
      case "MOVE" -> {}
      default -> throw new AssertionError("An operation of unknown kind: " + operation);
    }
  }

  private static Key key(JsonNode operation) {
    return new Key(
        operation.required("object_type").stringValue(),
        operation.required("object_id").stringValue(),
        operation.required("subkey").stringValue());
  }

  private static long opId(JsonNode owner, String field) {
    return Long.parseLong(owner.required(field).stringValue());
  }

  private static int checksum(JsonNode owner) {
    return (int) owner.required("checksum").longValue();
  }
}
