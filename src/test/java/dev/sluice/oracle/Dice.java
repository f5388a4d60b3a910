package dev.sluice.oracle;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Every random choice comes from one of these, so that a seed makes the same ones again. */
final class Dice {
  private final Random random;

  Dice(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  /** Dice for another thread, whose throws then do not disturb these. */
  Dice fork() {
    return new Dice(random.nextLong());
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean oneIn(int odds) {
    return below(odds) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[below(choices.length)];
  }

  <T> List<T> shuffled(Collection<T> items) {
    var all = new ArrayList<>(items);
    Collections.shuffle(all, random);
    return all;
  }

  void sleep(int fromMillis, int toMillis) throws InterruptedException {
    Thread.sleep(random.nextInt(fromMillis, toMillis));
  }
}
