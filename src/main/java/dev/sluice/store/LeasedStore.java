package dev.sluice.store;

import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a store does alike in every database: it keeps one term at a time, and tells listeners. */
public abstract class LeasedStore implements Store {
  public static final long NO_TOKEN = -1;

  /** Marks this process's notifications, so that it can ignore them. */
  protected final String processId = UUID.randomUUID().toString();

  protected final StoreListeners listeners = new StoreListeners();
  private @Nullable LeaderTerm term;

  /**
   * Returns a new fencing token, or empty if the lease is held.
   *
   * @param ownToken a token that this process still uses, and so must not take over from
   */
  protected abstract Optional<Long> takeLease(Duration duration, long ownToken);

  /** Empty if a later token has come first. */
  protected abstract Optional<LeaderTerm> beginTerm(long token, Duration duration);

  /** With {@code after}, saves only if that version is the newest. */
  protected abstract Optional<StoredPlan> insertPlan(
      String content, String planJson, @Nullable Integer after, boolean rebuilds);

  protected abstract void disconnect();

  @Override
  public final synchronized Optional<LogWriter> tryLead(Duration duration) {
    Optional<Long> token =
        takeLease(duration, term != null && term.isOpen() ? term.token() : NO_TOKEN);
    if (token.isEmpty()) {
      return Optional.empty();
    }
    endTerm();
    term = beginTerm(token.get(), duration).orElse(null);
    // The last commit of this process's previous term may have landed after it had given up.
    listeners.committedElsewhere();
    return Optional.ofNullable(term);
  }

  @Override
  public final Runnable subscribe(StoreListener listener) {
    return listeners.add(listener);
  }

  @Override
  public final StoredPlan save(String content, String planJson) {
    return announced(insertPlan(content, planJson, null, false).orElseThrow());
  }

  @Override
  public final Optional<StoredPlan> saveAfter(
      int latestVersion, boolean rebuilds, String content, String planJson) {
    return insertPlan(content, planJson, latestVersion, rebuilds).map(this::announced);
  }

  private StoredPlan announced(StoredPlan saved) {
    listeners.planSaved();
    return saved;
  }

  @Override
  public final synchronized void close() {
    endTerm();
    disconnect();
  }

  private void endTerm() {
    if (term != null) {
      term.close();
    }
  }
}
