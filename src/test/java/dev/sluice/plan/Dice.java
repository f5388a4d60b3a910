package dev.sluice.plan;

import dev.sluice.sql.Value;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded choices for generating SQL and rows. */
public final class Dice {
  private final Random random;

  public Dice(long seed) {
    // Neighbouring seeds would otherwise start with nearly the same numbers.
    random = new Random(seed * 0x9e3779b97f4a7c15L);
  }

  public int below(int bound) {
    return random.nextInt(bound);
  }

  public boolean oneIn(int odds) {
    return below(odds) == 0;
  }

  public <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  public String pick(String... choices) {
    return pick(List.of(choices));
  }

  public static List<Value> values(Object... values) {
    return Stream.of(values).map(Sqlite::valueOf).toList();
  }
}
