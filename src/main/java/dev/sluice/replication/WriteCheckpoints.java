package dev.sluice.replication;

import dev.sluice.sql.Key;
import dev.sluice.sql.Value;
import dev.sluice.store.StoreKey;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How write checkpoints are kept: as lookup entries from a device to its highest number. So a
 * connection reads one as of its checkpoint, and is woken for it like for any other lookup.
 */
public final class WriteCheckpoints {
  /** Owns the numbers that clients ask for. No definition has this id, and no deploy retires it. */
  static final int MANAGED = 0;

  private WriteCheckpoints() {}

  /** The key under which a device asks for its numbers. */
  public static StoreKey managedKey(String user, @Nullable String client) {
    return key(MANAGED, user, client);
  }

  /** The lookups that hold a device's number under this deployment. The highest one counts. */
  public static List<StoreKey> keys(Deployment deployment, String user, @Nullable String client) {
    return isCustom(deployment)
        ? deployment.writeCheckpointEvents().stream().map(id -> key(id, user, client)).toList()
        : List.of(managedKey(user, client));
  }

  /** Whether numbers come from the source's tables, and cannot be asked for. */
  public static boolean isCustom(Deployment deployment) {
    return !deployment.writeCheckpointEvents().isEmpty();
  }

  /** Reads a lookup entry's value. */
  public static long number(byte[] value) {
    return ByteBuffer.wrap(value).getLong();
  }

  static byte[] value(long number) {
    return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
  }

  static StoreKey key(int owner, String user, @Nullable String client) {
    return StoreKey.of(
        owner,
        Key.of(Value.Text.of(user), client == null ? Value.NULL : Value.Text.of(client)).json());
  }
}
