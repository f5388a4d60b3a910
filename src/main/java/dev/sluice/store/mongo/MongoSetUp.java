package dev.sluice.store.mongo;

import com.mongodb.MongoClientSettings;
import com.mongodb.MongoException;
import dev.sluice.store.Store;
import dev.sluice.store.StoreSetUp;
import dev.sluice.store.StoreUnavailableException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;

/** The store in the collections {@code sluice_*} of one database. */
public final class MongoSetUp implements StoreSetUp {
  private final MongoClientSettings server;
  private final String name;
  private final int maxPoolSize;

  /**
   * Connects to nothing yet.
   *
   * @param server the address, credentials and TLS. Its read and write concerns are not used.
   * @param maxPoolSize the connections for reads. Every process has three more, and the leader six.
   */
  public MongoSetUp(MongoClientSettings server, String database, int maxPoolSize) {
    this.server = server;
    this.name = database;
    this.maxPoolSize = maxPoolSize;
  }

  @Override
  public Store open(boolean mayMigrate) {
    var database = new Database(server, name, maxPoolSize);
    try {
      return new MongoStore(database, mayMigrate);
    } catch (RuntimeException e) {
      database.close();
      throw explained(e);
    }
  }

  @Override
  public void check(boolean mayMigrate) {
    withSchema(schema -> schema.needsMigration(mayMigrate));
  }

  @Override
  public void migrate() {
    withSchema(schema -> schema.prepare(true));
  }

  @Override
  public Optional<String> delete(Consumer<String> first) {
    return withSchema(schema -> schema.delete(first));
  }

  private <T> T withSchema(Function<Schema, T> work) {
    try (var database = new Database(server, name, 1)) {
      return work.apply(new Schema(database, database.newTemplate()));
    } catch (RuntimeException e) {
      throw explained(e);
    }
  }

  private RuntimeException explained(RuntimeException failure) {
    if (!(failure instanceof MongoException || failure instanceof DataAccessException)) {
      return failure;
    }
    return new StoreUnavailableException(
        "Cannot use the storage database %s. Check that it is running as a replica set, and that"
                .formatted(name)
            + " the settings under `storage` are right. MongoDB said: "
            + NestedExceptionUtils.getMostSpecificCause(failure).getMessage(),
        failure);
  }
}
