package dev.sluice.dev;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.config.ConfigException;
import dev.sluice.config.ConfigText;
import dev.sluice.config.PostgresUri;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.springframework.util.DigestUtils;

/** A database of the user's, named by a URI as they would give it to psql. */
final class OwnSource {
  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");
  private static final Map<String, String> PEM_KEYS =
      Map.of(
          "sslrootcert", "cacert",
          "sslcert", "client_certificate",
          "sslkey", "client_private_key");

  private final String uri;
  private final PostgresUri parts;

  OwnSource(String uri) {
    this.uri = uri;
    try {
      parts = PostgresUri.parse(uri);
    } catch (IllegalArgumentException _) {
      throw new ConfigException("--source " + PostgresUri.FORM);
    }
    if (parts.host() == null || parts.database() == null || parts.username() == null) {
      throw new ConfigException("--source " + PostgresUri.FORM);
    }
  }

  /** Differs between databases, so that one's storage never serves another. */
  String folderName() {
    return "source-" + DigestUtils.md5DigestAsHex(toString().getBytes(UTF_8)).substring(0, 12);
  }

  /** The keys of the connection. TLS is verified unless it is declined or the host is this one. */
  Map<String, String> connection() {
    var keys = new HashMap<String, String>();
    keys.put("uri", uri.replaceFirst("\\?.*", ""));
    String usual = LOOPBACK.contains(parts.host()) ? "disable" : "verify-full";
    keys.put(
        "sslmode",
        switch (parts.query().getOrDefault("sslmode", "prefer")) {
          case "disable" -> "disable";
          case "allow", "prefer" -> usual;
          case "verify-ca" -> "verify-ca";
          default -> "verify-full";
        });
    PEM_KEYS.forEach((parameter, key) -> {
      String file = parts.query().get(parameter);
      if (file != null && !file.equals("system")) {
        keys.put(key, ConfigText.ofFile(Path.of(file)).text());
      }
    });
    return keys;
  }

  @Override
  public String toString() {
    return parts.toString();
  }
}
