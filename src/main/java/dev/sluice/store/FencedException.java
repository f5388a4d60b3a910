package dev.sluice.store;

/** Another process has taken the lease, so this one may not write. */
public final class FencedException extends RuntimeException {
  public FencedException(Throwable cause) {
    super("Another process has taken over replication.", cause);
  }
}
