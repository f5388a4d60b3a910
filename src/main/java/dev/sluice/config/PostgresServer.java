package dev.sluice.config;

import java.util.Map;
import java.util.function.Supplier;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;

/** How to reach one Postgres database. Each {@link #get} is a fresh data source to adjust. */
public final class PostgresServer implements StorageServer, Supplier<PGSimpleDataSource> {
  private final Map<PGProperty, String> properties;
  private final int maxPoolSize;

  PostgresServer(Map<PGProperty, String> properties, int maxPoolSize) {
    this.properties = Map.copyOf(properties);
    this.maxPoolSize = maxPoolSize;
  }

  @Override
  public PGSimpleDataSource get() {
    var source = new PGSimpleDataSource();
    properties.forEach(source::setProperty);
    return source;
  }

  String host() {
    return properties.getOrDefault(PGProperty.PG_HOST, "");
  }

  public int maxPoolSize() {
    return maxPoolSize;
  }

  /** Names the database, without credentials. */
  @Override
  public String toString() {
    return "%s:%s/%s"
        .formatted(
            properties.get(PGProperty.PG_HOST),
            properties.get(PGProperty.PG_PORT),
            properties.get(PGProperty.PG_DBNAME));
  }
}
