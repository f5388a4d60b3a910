package dev.sluice.store;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Lends out costly objects for work that never blocks, so about one exists for each processor. A
 * thread-local would make one for each of thousands of virtual threads.
 */
public final class Recycler<T> {
  private final BlockingQueue<T> idle =
      new ArrayBlockingQueue<>(2 * Runtime.getRuntime().availableProcessors() + 2);
  private final Supplier<T> create;
  private final Consumer<T> discard;

  public Recycler(Supplier<T> create, Consumer<T> discard) {
    this.create = create;
    this.discard = discard;
  }

  public <R> R use(Function<T, R> work) {
    T waiting = idle.poll();
    T item = waiting != null ? waiting : create.get();
    try {
      return work.apply(item);
    } finally {
      if (!idle.offer(item)) {
        discard.accept(item);
      }
    }
  }
}
