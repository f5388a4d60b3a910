package dev.sluice.config;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.util.GT;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLState;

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
    var source = new AdvisingDataSource();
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

  /** Adds the remedy to the first failure that most people meet. */
  private static final class AdvisingDataSource extends PGSimpleDataSource {
    @Override
    public Connection getConnection(@Nullable String user, @Nullable String password)
        throws SQLException {
      try {
        return super.getConnection(user, password);
      } catch (PSQLException e) {
        // The driver gives other refusals the same SQLSTATE.
        if (!GT.tr("The server does not support SSL.").equals(e.getMessage())) {
          throw e;
        }
        throw new PSQLException(
            e.getMessage()
                + " To connect without TLS, set `sslmode: disable` beside this connection's `uri`.",
            PSQLState.CONNECTION_REJECTED);
      }
    }
  }
}
