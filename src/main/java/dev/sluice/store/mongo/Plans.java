package dev.sluice.store.mongo;

import static dev.sluice.store.mongo.Records.ID;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.client.ClientSession;
import dev.sluice.store.StoredPlan;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.bson.BsonInt32;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Sort;
import org.springframework.data.mongodb.core.MongoTemplate;
import org.springframework.data.mongodb.core.mapping.MongoId;
import org.springframework.data.mongodb.core.query.Query;

/** The collection of deployed configs. */
final class Plans {
  /** The value is the config's text followed by the plan. */
  record Saved(
      @MongoId int version,
      int generation,
      Instant deployedAt,
      int contentBytes,
      byte @Nullable [] value,
      @Nullable String split) {}

  private static final String COLLECTION = Table.PLANS.collection;

  private final Database database;
  private final MongoTemplate template;

  Plans(Database database, MongoTemplate template) {
    this.database = database;
    this.template = template;
  }

  /** Of two transactions that choose the same version, one meets a conflict and is repeated. */
  Optional<StoredPlan> save(
      String content, String planJson, @Nullable Integer after, boolean rebuilds) {
    byte[] text = content.getBytes(UTF_8);
    byte[] plan = planJson.getBytes(UTF_8);
    byte[] value = ByteBuffer.allocate(text.length + plan.length).put(text).put(plan).array();
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    return database.transaction(session -> {
      Optional<Saved> latest = latest(session);
      int version = latest.map(Saved::version).orElse(0) + 1;
      if (after != null && after != version - 1) {
        return Optional.empty();
      }
      int generation = latest.map(Saved::generation).orElse(0) + (rebuilds ? 1 : 0);
      String split =
          new Values(database).splitIfLong(session, Table.PLANS, new BsonInt32(version), value);
      var saved =
          new Saved(version, generation, now, text.length, split == null ? value : null, split);
      template.withSession(session).insert(saved, COLLECTION);
      return Optional.of(new StoredPlan(version, generation, content, planJson, now));
    });
  }

  Optional<StoredPlan> find(int version) {
    return database.call(session ->
        Optional.ofNullable(
                template.withSession(session).findById(version, Saved.class, COLLECTION))
            .map(saved -> {
              byte[] value = new Values(database).get(session, saved.value(), saved.split());
              int planStart = saved.contentBytes();
              return new StoredPlan(
                  version,
                  saved.generation(),
                  new String(value, 0, planStart, UTF_8),
                  new String(value, planStart, value.length - planStart, UTF_8),
                  saved.deployedAt());
            }));
  }

  int latestVersion() {
    return database.call(this::latest).map(Saved::version).orElse(0);
  }

  private Optional<Saved> latest(ClientSession session) {
    Query newest = new Query().with(Sort.by(Sort.Direction.DESC, ID)).limit(1);
    newest.fields().exclude(Values.VALUE);
    return template.withSession(session).find(newest, Saved.class, COLLECTION).stream().findFirst();
  }
}
