package dev.sluice.oracle;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The right answers: what Postgres said in each committed state, every row version that was
 * written, and the configs that were deployed. Each is recorded before Sluice can know of it.
 */
final class History {
  /**
   * @param tick the number of the transaction that left this state
   * @param lsn every earlier transaction had committed by this position in the WAL
   * @param isSettling the transaction changed tables in ways that the change stream does not show,
   *     so clients may pass through other states on their way to this one
   */
  record State(int tick, long lsn, boolean isSettling, Map<Question, Set<Row>> answers) {
    Set<Row> answer(Question question, List<String> columns) {
      return answers.get(question).stream().map(row -> row.select(columns)).collect(toSet());
    }
  }

  /**
   * @param passed those of the scenario's row conditions that are true of it
   */
  record Version(String table, Row row, Set<String> passed) {}

  private final List<State> states = new ArrayList<>();
  private final Map<List<String>, List<Version>> versionsById = new HashMap<>();
  private final List<SyncConfig> configs = new ArrayList<>();
  private final TreeMap<Integer, Integer> liveConfigByTick = new TreeMap<>(Map.of(0, 0));

  /** If the transaction then fails to commit, the next one takes its tick and its place. */
  synchronized void add(State state, List<Version> written) {
    states.subList(state.tick(), states.size()).clear();
    states.add(state);
    for (Version version : written) {
      versionsById
          .computeIfAbsent(
              List.of(version.table(), version.row().get("id")), _ -> new ArrayList<>())
          .add(version);
    }
  }

  synchronized int lastTick() {
    return states.size() - 1;
  }

  synchronized State at(int tick) {
    return states.get(tick);
  }

  /** The states from this one on, oldest first. */
  synchronized List<State> since(int tick) {
    return List.copyOf(states.subList(tick, states.size()));
  }

  /** The versions of a row, newest first. */
  synchronized List<Version> versions(String table, String id) {
    return List.copyOf(versionsById.getOrDefault(List.of(table, id), List.of())).reversed();
  }

  synchronized void add(SyncConfig config) {
    configs.add(config);
  }

  synchronized List<SyncConfig> configs() {
    return List.copyOf(configs);
  }

  /**
   * Sluice has said that the newest config is live, so no later state may be served under another.
   */
  synchronized void noteNewestConfigLive() {
    liveConfigByTick.put(states.size(), configs.size() - 1);
  }

  synchronized int oldestConfigAllowedAt(int tick) {
    return liveConfigByTick.floorEntry(tick).getValue();
  }
}
