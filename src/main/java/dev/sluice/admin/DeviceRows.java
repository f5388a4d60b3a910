package dev.sluice.admin;

import static dev.sluice.plan.run.Check.code;
import static dev.sluice.plan.run.Check.codes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import dev.sluice.admin.Inspection.Finding;
import dev.sluice.plan.TableName;
import dev.sluice.plan.run.Check;
import dev.sluice.replication.Deployment;
import dev.sluice.replication.StoredFamily;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreKey;
import dev.sluice.sync.Access;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds which version of a row a user's device shows. Of all those in its buckets, that is the one
 * with the highest op id.
 */
record DeviceRows(Access access, LogStore log) {
  private record ClientRow(String table, String id) {}

  private record Version(long op, byte[] data, List<String> streams) {}

  /** One finding for each client row that the source row gives and the user has. */
  List<Finding> findings(TracedRow row) {
    TableName table = row.shape().name();
    return access.deployment().plan().families().stream()
        .flatMap(family -> family.members().stream())
        .filter(member -> member.table().matches(table))
        .flatMap(member ->
            row.trace(member).outputs().stream()
                .map(output ->
                    new ClientRow(
                        member.clientTable(table.name()), new String(output.id(), UTF_8))))
        .distinct()
        .flatMap(clientRow -> finding(clientRow).stream())
        .toList();
  }

  private Optional<Finding> finding(ClientRow wanted) {
    String subject = "Row %s of %s on the device".formatted(code(wanted.id), code(wanted.table));
    List<Version> versions = versions(wanted).orElse(null);
    if (versions == null) {
      return Optional.of(
          Finding.of(
              subject,
              Check.Outcome.NOTE,
              List.of(Check.note("The user's buckets are too large to search for it."))));
    }
    if (versions.isEmpty()) {
      return Optional.empty();
    }
    Version shown = versions.getFirst();
    List<Check> checks = new ArrayList<>();
    checks.add(
        Check.of(
            true,
            "The device holds %s, from %s."
                .formatted(TracedRow.json(shown.data), codes(shown.streams))));
    versions.stream()
        .filter(version -> !Arrays.equals(version.data, shown.data))
        .map(version ->
            Check.note(
                "That hides %s, from %s."
                    .formatted(TracedRow.json(version.data), codes(version.streams))))
        .distinct()
        .limit(8)
        .forEach(checks::add);
    return Optional.of(Finding.of(subject, Check.Outcome.PASS, checks));
  }

  /** The newest first. Empty if the buckets are too large to search. */
  private Optional<List<Version>> versions(ClientRow wanted) {
    Set<Integer> families = familiesOf(wanted.table);
    List<Access.Bucket> buckets =
        access.buckets().stream()
            .filter(bucket -> families.contains(bucket.key().owner()))
            .toList();
    Map<StoreKey, List<ChunkHeader>> logs =
        log
            .headers(buckets.stream().map(Access.Bucket::key).toList(), access.checkpoint().op())
            .stream()
            .collect(groupingBy(ChunkHeader::bucket));
    byte[] type = wanted.table.getBytes(UTF_8);
    byte[] id = wanted.id.getBytes(UTF_8);
    var stored = new StoredRows(log);
    List<Version> versions = new ArrayList<>();
    for (Access.Bucket bucket : buckets) {
      var found =
          stored.<Version>play(
              logs.getOrDefault(bucket.key(), List.of()),
              put ->
                  Arrays.equals(put.id(), id) && Arrays.equals(put.type(), type)
                      ? new Version(put.op(), put.data(), bucket.streams())
                      : null);
      if (found.isEmpty()) {
        return Optional.empty();
      }
      versions.addAll(found.get().values());
    }
    versions.sort(Comparator.comparingLong(Version::op).reversed());
    return Optional.of(versions);
  }

  /** The ids of those that may fill this client table. */
  private Set<Integer> familiesOf(String clientTable) {
    Deployment deployment = access.deployment();
    Set<Integer> ids = new HashSet<>();
    for (StoredFamily family : deployment.layout().families()) {
      if (deployment.plan().families().get(family.planFamily()).members().stream()
          .anyMatch(member -> member.mayFill(clientTable))) {
        ids.add(family.id());
      }
    }
    return ids;
  }
}
