package dev.sluice.config;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every key that the file may hold, as written: a component's name in snake case is its key. */
record ServiceFile(
    int port,
    Replication replication,
    @Nullable Connection storage,
    @Nullable SyncConfig syncConfig,
    @Nullable SyncConfig syncRules,
    ClientAuth clientAuth,
    Api api,
    @Nullable Shapes shapes,
    Telemetry telemetry,
    Healthcheck healthcheck,
    Migrations migrations,
    SystemSection system,
    @Nullable Map<String, Object> metadata,
    @Nullable Map<String, Object> parameters) {

  /** What a file is laid over. It has every component that may not be null. */
  static final String DEFAULTS =
      """
      port: 8080
      replication: { connections: [] }
      client_auth: { audience: [], jwks: { keys: [] } }
      api: { tokens: [], parameters: {} }
      telemetry: {}
      healthcheck: {}
      migrations: {}
      system: { logging: { level: info } }
      """;

  record Replication(List<Connection> connections) {}

  record Connection(
      @Nullable String type,
      @Nullable String uri,
      @Nullable String hostname,
      @Nullable Integer port,
      @Nullable String database,
      @Nullable String username,
      @Nullable String password,
      @Nullable String sslmode,
      @Nullable String cacert,
      @Nullable String clientCertificate,
      @Nullable String clientPrivateKey,
      @Nullable String tlsServername,
      @Nullable Integer connectTimeout,
      @Nullable List<String> rejectIpRanges,
      @Nullable Integer maxPoolSize,
      @Nullable Integer defaultStorageVersion,
      @Nullable String id,
      @Nullable String tag,
      @Nullable String slotNamePrefix,
      boolean debugApi,
      @Nullable Integer heartbeatIntervalSeconds,
      @Nullable Integer snapshotSocketTimeout) {}

  record SyncConfig(
      @Nullable String path, @Nullable String content, @Nullable Boolean exitOnError) {}

  record ClientAuth(
      List<String> audience,
      Jwks jwks,
      @Nullable Object jwksUri,
      @Nullable List<String> jwksRejectIpRanges,
      boolean blockLocalJwks,
      boolean supabase,
      @Nullable String supabaseJwtSecret) {}

  record Jwks(List<Map<String, Object>> keys) {}

  record Api(List<String> tokens, Limits parameters) {}

  record Limits(
      @Nullable Integer maxConcurrentConnections,
      @Nullable Integer maxBucketsPerConnection,
      @Nullable Integer maxParameterQueryResults,
      @Nullable Integer maxDataFetchConcurrency,
      @Nullable Integer checkpointRequestRetentionMinutes,
      @Nullable Integer bucketCountCacheTtlMinutes) {}

  record Shapes(
      @Nullable String secret,
      @Nullable Integer max,
      boolean allowDeletion,
      @Nullable Integer longPollSeconds) {}

  record Telemetry(
      @Nullable Integer prometheusPort,
      boolean disableTelemetrySharing,
      @Nullable String internalServiceEndpoint) {}

  record Healthcheck(@Nullable Probes probes) {}

  record Probes(boolean useHttp, boolean useFilesystem, boolean useLegacy) {}

  record Migrations(boolean disableAutoMigration) {}

  record SystemSection(Logging logging) {}

  record Logging(String level, @Nullable String format) {}
}
