package dev.sluice.store.postgres;

import dev.sluice.store.StoreFormat;
import dev.sluice.store.StoreUnavailableException;
import java.time.Duration;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Brings the schema to the version that this program uses. */
final class Schema {
  /** The newest migration. Knowing it spares an ordinary start the loading of Flyway. */
  static final int VERSION = 2;

  private static final Duration MIGRATION_TIMEOUT = Duration.ofMinutes(30);

  private Schema() {}

  static void prepare(Connections connections, boolean migrate) {
    if (needsMigration(connections, migrate)) {
      migrate(connections.direct("migration", MIGRATION_TIMEOUT));
    }
  }

  /** Throws if the schema can neither be used nor be brought up to date. */
  static boolean needsMigration(Connections connections, boolean migrate) {
    PGSimpleDataSource database = connections.direct("schema", Connections.SHORT_TIMEOUT);
    boolean needed = StoreFormat.needsMigration(storedVersion(database), VERSION, migrate);
    if (needed) {
      checkMayCreate(database);
      checkNameIsFree(database);
    }
    return needed;
  }

  static int storedVersion(PGSimpleDataSource database) {
    try {
      return JdbcClient.create(database)
          .sql("SELECT coalesce(max(version::int), 0) FROM sluice.flyway_schema_history")
          .query(Integer.class)
          .single();
    } catch (DataAccessException e) {
      if (SqlState.UNDEFINED_TABLE.caused(e)) {
        return 0;
      }
      throw new StoreUnavailableException(
          "Cannot use the storage database %s. Check that it is running and that the settings under"
                  .formatted(database.getDatabaseName())
              + " `storage` are right. Postgres said: "
              + SqlState.message(e),
          e);
    }
  }

  private static void migrate(PGSimpleDataSource database) {
    try {
      Flyway.configure(Schema.class.getClassLoader())
          .dataSource(database)
          .schemas("sluice")
          .locations("classpath:dev/sluice/store/postgres/migrations")
          .failOnMissingLocations(true)
          .load()
          .migrate();
    } catch (FlywayException e) {
      throw new StoreUnavailableException(
          "Cannot set up the schema sluice in the storage database: " + SqlState.message(e), e);
    }
  }

  /** Flyway refuses too, but advises taking the schema over. */
  private static void checkNameIsFree(PGSimpleDataSource database) {
    boolean taken =
        JdbcClient.create(database)
            .sql(
                """
                SELECT count(*) > 0 AND NOT bool_or(relname = 'flyway_schema_history')
                FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE nspname = 'sluice'
                """)
            .query(Boolean.class)
            .single();
    if (taken) {
      throw new StoreUnavailableException(
          "The storage database has a schema sluice with tables that are not Sluice's. Name another database under `storage`.",
          null);
    }
  }

  /** Flyway would try for ten seconds, and then not say what to grant. */
  private static void checkMayCreate(PGSimpleDataSource database) {
    JdbcClient.create(database)
        .sql(
            """
            SELECT format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)
            WHERE to_regnamespace('sluice') IS NULL
              AND NOT has_database_privilege(current_database(), 'CREATE')
            """)
        .query(String.class)
        .optional()
        .ifPresent(grant -> {
          throw new StoreUnavailableException(
              "The storage role may not create the schema sluice. Run: " + grant, null);
        });
  }
}
