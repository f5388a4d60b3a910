package dev.sluice.config;

import com.mongodb.MongoClientSettings;
import java.util.List;
import java.util.Objects;

/** How to reach one MongoDB database. */
public record MongoServer(MongoClientSettings settings, String database, int maxPoolSize)
    implements StorageServer {
  @Override
  public String toString() {
    var cluster = settings.getClusterSettings();
    List<String> hosts = cluster.getHosts().stream().map(Object::toString).toList();
    return Objects.requireNonNullElse(cluster.getSrvHost(), String.join(",", hosts))
        + "/"
        + database;
  }
}
