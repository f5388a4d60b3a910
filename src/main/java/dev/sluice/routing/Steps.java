package dev.sluice.routing;

/**
 * Counts the turns of every loop that could grow with the population, so that a test can bound
 * them.
 */
final class Steps {
  private long count;

  void take(int steps) {
    count += steps;
  }

  long count() {
    return count;
  }
}
