package dev.sluice.config;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.config.ServiceFile.Connection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;
import org.springframework.boot.ssl.pem.PemContent;

/** Turns the keys of one Postgres connection into the driver's properties. */
final class ConnectionReader {
  private static final String VERIFY_FULL = "verify-full";

  private final ConfigDocument document;
  private final String path;
  private final Connection keys;
  private final List<String> warnings;
  private final Map<PGProperty, String> properties = new EnumMap<>(PGProperty.class);

  ConnectionReader(ConfigDocument document, String path, Connection keys, List<String> warnings) {
    this.document = document;
    this.path = path + ".";
    this.keys = keys;
    this.warnings = warnings;
  }

  PostgresServer read() {
    PostgresUri uri = uri();
    require(PGProperty.PG_HOST, "hostname", keys.hostname(), uri.host());
    require(PGProperty.PG_DBNAME, "database", keys.database(), uri.database());
    require(PGProperty.USER, "username", keys.username(), uri.username());
    put(PGProperty.PASSWORD, keys.password() != null ? keys.password() : uri.password());
    int port = requireNonNullElse(keys.port(), requireNonNullElse(uri.port(), 5432));
    put(PGProperty.PG_PORT, document.port(path + "port", port));
    put(PGProperty.CONNECT_TIMEOUT, connectTimeout(uri));
    put(PGProperty.APPLICATION_NAME, "sluice");
    put(PGProperty.TCP_KEEP_ALIVE, true);
    readTls(uri);
    readRejectedAddresses();
    return new PostgresServer(
        properties, document.positive(path + "max_pool_size", keys.maxPoolSize(), 8));
  }

  private void readRejectedAddresses() {
    List<String> ranges = keys.rejectIpRanges();
    if (ranges != null && !ranges.isEmpty()) {
      document.addresses(path + "reject_ip_ranges", ranges);
      put(PGProperty.SOCKET_FACTORY, GuardedSockets.class.getName());
      put(GuardedSockets.RANGES, String.join(",", ranges));
    }
  }

  private PostgresUri uri() {
    try {
      return PostgresUri.parse(requireNonNullElse(keys.uri(), "postgresql://"));
    } catch (IllegalArgumentException _) {
      throw error("uri", PostgresUri.FORM);
    }
  }

  private int connectTimeout(PostgresUri uri) {
    String inUri = uri.query().getOrDefault("connect_timeout", "20");
    if (!inUri.matches("\\d{1,6}")) {
      throw error("uri", "has a connect_timeout that is not a number of seconds.");
    }
    return document.positive(
        path + "connect_timeout", keys.connectTimeout(), Integer.parseInt(inUri));
  }

  private void readTls(PostgresUri uri) {
    String mode = requireNonNullElse(keys.sslmode(), VERIFY_FULL);
    if (!List.of(VERIFY_FULL, "verify-ca", "disable").contains(mode)) {
      throw error("sslmode", "must be verify-full, verify-ca or disable.");
    }
    if (!uri.query().getOrDefault("sslmode", mode).equals(mode)) {
      warnings.add(
          document.sentence(
              path + "uri",
              "has an sslmode, which is ignored. The sslmode key decides: " + mode + "."));
    }
    put(PGProperty.SSL_MODE, mode);
    if (mode.equals("disable")) {
      return;
    }
    if (mode.equals("verify-ca") && keys.cacert() == null) {
      throw error("cacert", "is missing. Without it verify-ca would accept any public server.");
    }
    if ((keys.clientCertificate() == null) != (keys.clientPrivateKey() == null)) {
      throw error("client_certificate", "and client_private_key must be given together.");
    }
    put(PGProperty.SSL_FACTORY, PemTls.class.getName());
    put(PGProperty.SSL_HOSTNAME_VERIFIER, PemTls.class.getName());
    put(PemTls.SERVER_NAME, keys.tlsServername());
    pem(PemTls.AUTHORITIES, "cacert", keys.cacert(), PemContent::getCertificates);
    pem(
        PemTls.CERTIFICATE,
        "client_certificate",
        keys.clientCertificate(),
        PemContent::getCertificates);
    pem(
        PemTls.PRIVATE_KEY,
        "client_private_key",
        keys.clientPrivateKey(),
        PemContent::getPrivateKey);
  }

  private void pem(
      PGProperty property, String key, @Nullable String text, Consumer<PemContent> parser) {
    if (text == null) {
      return;
    }
    try {
      parser.accept(PemContent.of(text));
    } catch (IllegalStateException | IllegalArgumentException _) {
      throw error(key, "must be unencrypted PEM text, from -----BEGIN on, and not a file name.");
    }
    put(property, text);
  }

  private void require(
      PGProperty property, String key, @Nullable String given, @Nullable String inUri) {
    String value = given != null ? given : inUri;
    if (value == null || value.isEmpty()) {
      throw error(key, "is missing. Set it, or give it as part of uri.");
    }
    put(property, value);
  }

  private void put(PGProperty property, @Nullable Object value) {
    if (value != null) {
      properties.put(property, value.toString());
    }
  }

  private ConfigException error(String key, String predicate) {
    return document.error(path + key, predicate);
  }
}
