package dev.sluice.oracle;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts what a run did and checked. */
final class Tally {
  static final String FAULTS = "Faults";
  static final String CHECKED = "Checked";

  private final Map<String, Map<String, Long>> counts = new TreeMap<>();
  private final Map<String, List<Duration>> waits = new TreeMap<>();

  synchronized void count(String group, String kind) {
    counts.computeIfAbsent(group, _ -> new TreeMap<>()).merge(kind, 1L, Long::sum);
  }

  synchronized long total(String group) {
    return counts.getOrDefault(group, Map.of()).values().stream().mapToLong(n -> n).sum();
  }

  synchronized void waited(String occasion, Duration wait) {
    waits.computeIfAbsent(occasion, _ -> new ArrayList<>()).add(wait);
  }

  @Override
  public synchronized String toString() {
    var text = new StringBuilder();
    counts.forEach(
        (group, kinds) -> text.append("%s: %d %s%n".formatted(group, total(group), kinds)));
    waits.forEach((occasion, all) -> {
      List<Long> millis = all.stream().map(Duration::toMillis).sorted().toList();
      text.append(
          "Catch-up %s: %d times, median %d ms, worst %d ms%n"
              .formatted(occasion, millis.size(), millis.get(millis.size() / 2), millis.getLast()));
    });
    return text.toString();
  }
}
