package dev.sluice.store;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a store does alike in every database: it keeps one term at a time, keeps reads to one {@link
 * History}, and tells listeners.
 */
public abstract class LeasedStore implements Store {
  public static final long NO_TOKEN = -1;

  /** Marks this process's notifications, so that it can ignore them. */
  protected final String processId = UUID.randomUUID().toString();

  protected final StoreListeners listeners = new StoreListeners();
  final History history = new History(this, listeners);
  private @Nullable LeaderTerm term;

  /** A commit, and the fencing token under which it was made. */
  public record TermCommit(long term, Commit commit) {}

  /**
   * Returns a new fencing token, or empty if the lease is held. Tokens follow the database's clock,
   * so a store that has gone back gives none out again.
   *
   * @param ownToken a token that this process still uses, and so must not take over from
   */
  protected abstract Optional<Long> takeLease(Duration duration, long ownToken);

  /** Empty if a later token has come first. */
  protected abstract Optional<LeaderTerm> beginTerm(long token, Duration duration);

  /** With {@code after}, saves only if that version is the newest. */
  protected abstract Optional<StoredPlan> insertPlan(
      String content, String planJson, @Nullable Integer after, boolean rebuilds);

  protected abstract Head.WithProgress readHead();

  /** Returns false, and changes nothing, unless the store has this sequence number and rewind. */
  protected abstract boolean writeRewind(long sequence, long formerRewoundAt, long rewoundAt);

  protected abstract List<TermCommit> readCommits(long afterSequence, int limit);

  /**
   * This and {@link #readLookups} also throw {@link BehindHorizonException} unless the state that
   * they read has the term and the rewind of {@code seen}, and at least its sequence number.
   */
  protected abstract List<ChunkHeader> readHeaders(
      Collection<StoreKey> buckets, long upToOp, Head seen);

  protected abstract Map<StoreKey, List<byte[]>> readLookups(
      Collection<StoreKey> keys, long asOfOp, int limit, Head seen);

  protected abstract void disconnect();

  @Override
  public final Progress progress() {
    return history.check().progress();
  }

  @Override
  public final long rewoundAt() {
    return history.seen().rewoundAt();
  }

  @Override
  public final void recordRewind(Progress progress, String evidence) {
    // A rewind that no leader has acted on yet covers this one.
    if (progress.lastOp() >= rewoundAt()) {
      history.recordRewind(progress, rewoundAt(), evidence);
    }
    history.check();
  }

  @Override
  public final List<Commit> commitsAfter(long sequence, int limit) {
    Head seen = history.seen();
    List<TermCommit> commits = readCommits(sequence, limit);
    if (commits.isEmpty()) {
      history.check();
    } else if (commits.getLast().term() == seen.term()) {
      history.saw(new Head(seen.term(), commits.getLast().commit().sequence(), seen.rewoundAt()));
    } else {
      // Another term's commits may be of another history, so they count only after a check.
      long checked = history.check().head().sequence();
      commits =
          readCommits(sequence, limit).stream()
              .takeWhile(each -> each.commit().sequence() <= checked)
              .toList();
    }
    return commits.stream().map(TermCommit::commit).toList();
  }

  @Override
  public final List<ChunkHeader> headers(Collection<StoreKey> buckets, long upToOp) {
    return history.read(upToOp, seen -> readHeaders(buckets, upToOp, seen));
  }

  @Override
  public final Map<StoreKey, List<byte[]>> lookups(
      Collection<StoreKey> keys, long asOfOp, int limit) {
    return history.read(asOfOp, seen -> readLookups(keys, asOfOp, limit, seen));
  }

  @Override
  public final synchronized Optional<LogWriter> tryLead(Duration duration) {
    // A term belongs to the rewind that was known when it began.
    history.check();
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
