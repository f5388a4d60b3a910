package dev.sluice.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.replication.StoredFamily;
import dev.sluice.sql.Key;
import dev.sluice.store.StoreKey;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What clients call a bucket, such as {@code 8c3da874ac.4#todos|0["groceries"]}. With the
 * installation in it, a position from another store never applies to this one.
 */
public final class BucketNames {
  private static final Pattern NAME = Pattern.compile("(\\w+)\\.(\\d{1,9})#[^\\[]*(\\[.*])");

  /** A key has commas of its own. */
  private static final Pattern BETWEEN_NAMES = Pattern.compile("\\s*,\\s*(?=\\w+\\.\\d+#)");

  private BucketNames() {}

  static String of(String installationId, StoredFamily family, Key key) {
    return installationId + "." + family.id() + "#" + family.name() + key;
  }

  /** Where a bucket is stored, or empty if this is no name of this installation. */
  public static Optional<StoreKey> parse(String installationId, String name) {
    Matcher parts = NAME.matcher(name);
    return parts.matches() && parts.group(1).equals(installationId)
        ? Optional.of(StoreKey.of(Integer.parseInt(parts.group(2)), parts.group(3).getBytes(UTF_8)))
        : Optional.empty();
  }

  /** Splits names that are separated by commas. */
  public static List<String> split(String names) {
    return BETWEEN_NAMES.splitAsStream(names.strip()).toList();
  }
}
