package dev.sluice.replication;

import dev.sluice.plan.TablePattern;
import dev.sluice.replication.TrackedTable.Stage;
import dev.sluice.source.SourceTable;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is replicated: the active deployment, the next one, and the tables they follow. Every change
 * goes into the open batch, so it is stored together with the data it describes. For the writer
 * only.
 */
final class Registry {
  private static final Logger LOG = LoggerFactory.getLogger(Registry.class);

  /** The stored form. Ids of all kinds come from one counter and are never reused. */
  record Document(int lastId, int activeLayout, int nextLayout) {}

  private final BatchBuilder batch;
  private final NavigableMap<Integer, TrackedTable> tables = new TreeMap<>();
  private @Nullable Deployment active;
  private @Nullable Deployment next;
  private int lastId;
  private int revision;

  Registry(LogStore log, Deployments deployments, BatchBuilder batch) {
    this.batch = batch;
    Document stored =
        log.document(Documents.REGISTRY)
            .map(text -> Documents.read(text, Document.class))
            .orElse(new Document(0, 0, 0));
    lastId = stored.lastId();
    active =
        stored.activeLayout() == 0 ? null : deployments.find(stored.activeLayout()).orElseThrow();
    next = stored.nextLayout() == 0 ? null : deployments.find(stored.nextLayout()).orElseThrow();
    for (String text : log.documents(Documents.TABLES).values()) {
      var table = new TrackedTable(Documents.read(text, TrackedTable.Document.class));
      tables.put(table.id, table);
    }
  }

  @Nullable Deployment active() {
    return active;
  }

  @Nullable Deployment next() {
    return next;
  }

  /** The active deployment, then the next, as far as they exist. */
  List<Deployment> running() {
    return Stream.of(active, next).filter(Objects::nonNull).toList();
  }

  List<TrackedTable> tables() {
    return List.copyOf(tables.values());
  }

  Optional<TrackedTable> table(int id) {
    return Optional.ofNullable(tables.get(id));
  }

  /**
   * Changes whenever tables or their definitions do, except when a read ends that is not the last
   * for its definitions. Each change costs a pass over all tables, of which there may be thousands.
   */
  int revision() {
    return revision;
  }

  Set<TablePattern> patterns() {
    Set<TablePattern> patterns = new HashSet<>();
    running().forEach(deployment -> patterns.addAll(deployment.plan().tables()));
    return patterns;
  }

  /** By rank, which is the order in which their versions of a row must be written. */
  List<Definition> definitions(Set<Integer> ids) {
    List<Definition> found = new ArrayList<>();
    for (int id : ids) {
      found.add(Objects.requireNonNull(deploymentOf(id).definitions().get(id)));
    }
    found.sort(Comparator.comparingInt(definition -> definition.rank().level()));
    return found;
  }

  Deployment deploymentOf(int definition) {
    return Objects.requireNonNull(isLive(definition) ? active : next);
  }

  boolean isLive(int definition) {
    return active != null && active.definitions().containsKey(definition);
  }

  boolean anyLive(Set<Integer> definitions) {
    return definitions.stream().anyMatch(this::isLive);
  }

  /** Whether the active deployment's data, as it stands, mirrors the source. */
  boolean isActiveWhole() {
    return active != null
        && tables.values().stream()
            .noneMatch(table ->
                anyLive(table.filling)
                    || anyLive(table.retracting)
                    || (table.stage == Stage.BROKEN && anyLive(table.filled)));
  }

  boolean isFilling() {
    return tables.values().stream().anyMatch(table -> !table.filling.isEmpty());
  }

  int newId() {
    lastId++;
    save();
    return lastId;
  }

  TrackedTable track(SourceTable source, ReadTerms terms) {
    var table =
        new TrackedTable(
            newId(), source.name(), source.shape(), source.key(), source.imprint(), terms);
    tables.put(table.id, table);
    return table;
  }

  void changed(TrackedTable table) {
    revision++;
    if (table.isUnused()) {
      tables.remove(table.id);
      batch.deleteDocument(Documents.TABLES + table.id);
      discard(List.of(table.id), List.of(), List.of());
    } else {
      saveProgress(table);
    }
  }

  void saveProgress(TrackedTable table) {
    batch.putDocument(Documents.TABLES + table.id, table.document());
  }

  void demote(TrackedTable table, Stage stage) {
    table.stage = stage;
    table.cancelFill();
    changed(table);
  }

  /** The table's filling definitions now hold all its rows. */
  void finishFill(TrackedTable table, boolean hasTombstones) {
    if (hasTombstones) {
      discard(
          List.of(),
          List.of(new Garbage.Sweep(table.id, Set.of(), Set.copyOf(table.filling))),
          List.of());
    }
    boolean isOneOfMany = isAnotherReadFor(table);
    table.filled.addAll(table.filling);
    table.filling.clear();
    table.cursors.clear();
    table.cancelFill();
    if (isOneOfMany) {
      saveProgress(table);
    } else {
      changed(table);
    }
  }

  /** Tables are read in order, so the next one usually answers this. */
  private boolean isAnotherReadFor(TrackedTable table) {
    for (TrackedTable later : tables.tailMap(table.id, false).values()) {
      if (later.filling.containsAll(table.filling)) {
        return true;
      }
    }
    return false;
  }

  void setNext(@Nullable Deployment deployment) {
    Deployment abandoned = next;
    next = deployment;
    if (deployment != null) {
      batch.putDocument(Documents.LAYOUTS + deployment.id(), deployment.layout());
    }
    retire(abandoned);
  }

  /**
   * Makes the next deployment active if all its tables have been read. Only between transactions.
   */
  void switchIfReady() {
    Deployment ready = next;
    if (ready == null
        || tables.values().stream()
            .anyMatch(table -> holdsBack(table, ready.definitions().keySet()))) {
      return;
    }
    Deployment replaced = active;
    active = ready;
    next = null;
    retire(replaced);
    LOG.info("Sync config version {} is active.", ready.version());
  }

  private static boolean holdsBack(TrackedTable table, Set<Integer> definitions) {
    return table.filling.stream().anyMatch(definitions::contains)
        || (table.stage == Stage.BROKEN && table.filled.stream().anyMatch(definitions::contains));
  }

  /** Saves a change of deployments, and discards what only the outgoing one used. */
  private void retire(@Nullable Deployment outgoing) {
    revision++;
    save();
    if (outgoing == null) {
      return;
    }
    Set<Integer> definitions = new HashSet<>(outgoing.definitions().keySet());
    Set<Integer> owners = new TreeSet<>(outgoing.owners());
    for (Deployment staying : running()) {
      definitions.removeAll(staying.definitions().keySet());
      owners.removeAll(staying.owners());
    }
    // These own their copies.
    outgoing.ranked().stream()
        .map(Definition::id)
        .filter(definitions::contains)
        .forEach(owners::add);
    List<Garbage.Sweep> sweeps = new ArrayList<>();
    for (TrackedTable table : tables()) {
      Set<Integer> retired = table.followers();
      retired.addAll(table.retracting);
      retired.retainAll(definitions);
      if (retired.isEmpty()) {
        continue;
      }
      table.filled.removeAll(retired);
      table.filling.removeAll(retired);
      table.retracting.removeAll(retired);
      table.cancelFill();
      if (!table.isUnused()) {
        sweeps.add(new Garbage.Sweep(table.id, retired, Set.of()));
      }
      changed(table);
    }
    discard(List.copyOf(owners), sweeps, List.of(outgoing.id()));
  }

  /** Has the bucket compacted once no checkpoint before now can be read. */
  void compactLater(StoreKey bucket) {
    discard(new Garbage(batch.nextOp(), List.of(), List.of(), List.of(), List.of(bucket.bytes())));
  }

  void discard(List<Integer> owners, List<Garbage.Sweep> sweeps, List<Integer> layouts) {
    // An op id of its own puts every checkpoint that still needs the data before it.
    discard(new Garbage(batch.nextOp(), owners, sweeps, layouts, List.of()));
  }

  private void discard(Garbage garbage) {
    batch.putDocument(Documents.GARBAGE + garbage.op(), garbage);
  }

  private void save() {
    batch.putDocument(
        Documents.REGISTRY,
        new Document(lastId, active == null ? 0 : active.id(), next == null ? 0 : next.id()));
  }
}
