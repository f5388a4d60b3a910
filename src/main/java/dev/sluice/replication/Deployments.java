package dev.sluice.replication;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.json.PlanJson;
import dev.sluice.store.LogStore;
import dev.sluice.store.PlanStore;
import dev.sluice.store.StoredPlan;
import java.util.Optional;

/** Saves plans and reads them back. Nothing runs a plan that has not been through the store. */
public final class Deployments {
  private static final int CACHED_VERSIONS = 4;

  /** A store that has gone back gives versions and ids out again. */
  private record Key(long rewoundAt, int number) {}

  private final PlanStore store;
  private final LogStore log;
  private final Cache<Key, SyncPlan> plans =
      Caffeine.newBuilder().maximumSize(CACHED_VERSIONS).build();
  private final Cache<Key, Deployment> deployments =
      Caffeine.newBuilder().maximumSize(CACHED_VERSIONS).build();

  public Deployments(PlanStore store, LogStore log) {
    this.store = store;
    this.log = log;
  }

  /** Stores a new version, which the leader fills in the background. */
  public StoredPlan deploy(String content, SyncPlan plan) {
    return store.save(content, PlanJson.write(plan));
  }

  /**
   * Deploys a version's text again, keeping no stored data: every table is read again. Empty if a
   * newer version exists, which this would undo.
   */
  public Optional<StoredPlan> rebuild(StoredPlan latest, SyncPlan plan) {
    return store.saveAfter(latest.version(), true, latest.content(), PlanJson.write(plan));
  }

  /**
   * Deploys the newest version's text again if it now compiles to another plan, as after an
   * upgrade. Data that both plans share is kept.
   */
  public Optional<StoredPlan> recompileLatest() {
    StoredPlan latest = store.find(latestVersion()).orElse(null);
    if (latest == null) {
      return Optional.empty();
    }
    SyncPlan stored = plan(latest);
    SyncPlan compiled =
        PlanCompiler.compile(latest.content(), stored.eventSql().options().defaultSchema()).plan();
    return compiled == null || compiled.equals(stored)
        ? Optional.empty()
        : store.saveAfter(latest.version(), false, latest.content(), PlanJson.write(compiled));
  }

  /** The deployment that a checkpoint names, unless it has been retired and deleted. */
  public Optional<Deployment> find(int id) {
    Key key = key(id);
    Deployment cached = deployments.getIfPresent(key);
    if (cached != null || id == 0) {
      return Optional.ofNullable(cached);
    }
    return log.document(Documents.LAYOUTS + id)
        .map(text -> Documents.read(text, Layout.class))
        .map(layout -> deployments.get(key, _ -> new Deployment(plan(layout.version()), layout)));
  }

  /** The version that clients are served. */
  public Optional<StoredPlan> active() {
    return store.find(activeVersion());
  }

  /** The newest version, while it is not yet the active one. */
  public Optional<StoredPlan> next() {
    int latest = latestVersion();
    return latest > activeVersion() ? store.find(latest) : Optional.empty();
  }

  public SyncPlan plan(StoredPlan stored) {
    return plans.get(key(stored.version()), _ -> PlanJson.read(stored.planJson()));
  }

  SyncPlan plan(int version) {
    return plans.get(
        key(version), _ -> PlanJson.read(store.find(version).orElseThrow().planJson()));
  }

  private Key key(int number) {
    return new Key(log.rewoundAt(), number);
  }

  /** Names a version for scripts that wait for it to become active. */
  public String label(int version) {
    return "sluice_" + version + "_" + log.installationId();
  }

  int generation(int version) {
    return store.find(version).map(StoredPlan::generation).orElse(0);
  }

  int latestVersion() {
    return store.latestVersion();
  }

  private int activeVersion() {
    return find(log.progress().checkpoint().layout()).map(Deployment::version).orElse(0);
  }
}
