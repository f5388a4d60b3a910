package dev.sluice.store.mongo;

import static dev.sluice.store.mongo.Records.ID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.springframework.data.mongodb.core.query.Criteria.where;

import com.mongodb.ReadConcern;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Sort;
import org.springframework.data.mongodb.core.MongoTemplate;
import org.springframework.data.mongodb.core.mapping.MongoId;
import org.springframework.data.mongodb.core.query.Criteria;
import org.springframework.data.mongodb.core.query.Query;

/** The bookkeeping documents, outside of commits. */
final class Documents {
  record Saved(@MongoId String name, byte @Nullable [] value, @Nullable String split) {}

  private static final String LAST_CHARACTER = Character.toString(Character.MAX_CODE_POINT);

  private final Database database;
  private final MongoTemplate template;
  private final Values values;

  Documents(Database database, MongoTemplate template) {
    this.database = database;
    this.template = template;
    this.values = new Values(database);
  }

  Map<String, String> startingWith(String prefix, String after, int limit) {
    return matching(namesFrom(prefix).gt(after), limit);
  }

  long count(String prefix) {
    return template.count(Query.query(namesFrom(prefix)), Table.DOCUMENTS.collection);
  }

  private static Criteria namesFrom(String prefix) {
    return where(ID).gte(prefix).lt(prefix + LAST_CHARACTER);
  }

  Optional<String> named(String name) {
    return Optional.ofNullable(matching(where(ID).is(name), 1).get(name));
  }

  void put(String name, String text) {
    database.run(session ->
        template
            .withSession(session)
            .save(new Saved(name, text.getBytes(UTF_8), null), Table.DOCUMENTS.collection));
  }

  /** From one snapshot, so that the documents of a commit are seen together. */
  private Map<String, String> matching(Criteria names, int limit) {
    Query query =
        Query.query(names).with(Sort.by(ID)).limit(limit).withReadConcern(ReadConcern.SNAPSHOT);
    return database.inSession(session -> {
      Map<String, String> documents = new LinkedHashMap<>();
      for (Saved saved :
          template.withSession(session).find(query, Saved.class, Table.DOCUMENTS.collection)) {
        byte[] text = values.get(session, saved.value(), saved.split());
        documents.put(saved.name(), new String(text, UTF_8));
      }
      return documents;
    });
  }
}
