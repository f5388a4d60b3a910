package dev.sluice.oracle;

import dev.sluice.testing.StoreKind;

/**
 * How much a run asks of its store.
 *
 * @param longestPauseMillis between two transactions of one writer
 */
record Load(int longestPauseMillis, int largeTransactionRows, int bucketsPerCompaction) {
  static Load on(StoreKind store) {
    return switch (store) {
      // A large transaction is more than one batch holds.
      case POSTGRES -> new Load(400, 5_200, 200);
      // On some processors the tests have to emulate MongoDB.
      case MONGODB -> new Load(2_500, 100, 5);
    };
  }
}
