package dev.sluice.sync;

import java.util.concurrent.Semaphore;

/** A part of the heap that all clients share for one purpose. */
public final class MemoryBudget {
  private final int totalKib;
  private final Semaphore freeKib;

  MemoryBudget(long bytes) {
    totalKib = Math.clamp(bytes >> 10, 1, Integer.MAX_VALUE);
    freeKib = new Semaphore(totalKib, true);
  }

  Share share() {
    return new Share();
  }

  /** What one client holds, at first nothing. To ask for more than there is gets all of it. */
  public final class Share implements AutoCloseable {
    private int heldKib;

    /** Grows to this size, if that takes no waiting and passes nobody who waits. */
    public boolean tryGrowTo(long bytes) {
      int more = kib(bytes) - heldKib;
      if (more > 0) {
        if (freeKib.hasQueuedThreads() || !freeKib.tryAcquire(more)) {
          return false;
        }
        heldKib += more;
      }
      return true;
    }

    /** Waits its turn for this size. It holds nothing meanwhile, or two could block each other. */
    public void await(long bytes) throws InterruptedException {
      close();
      freeKib.acquire(kib(bytes));
      heldKib = kib(bytes);
    }

    private int kib(long bytes) {
      return Math.clamp(Math.ceilDiv(bytes, 1024), 0, totalKib);
    }

    /** Gives everything back. The share can grow again. */
    @Override
    public void close() {
      if (heldKib > 0) {
        freeKib.release(heldKib);
        heldKib = 0;
      }
    }
  }
}
