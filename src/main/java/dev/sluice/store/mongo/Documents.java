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

/** Reads the bookkeeping documents. */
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

  Map<String, String> startingWith(String prefix) {
    return matching(where(ID).gte(prefix).lt(prefix + LAST_CHARACTER));
  }

  Optional<String> named(String name) {
    return Optional.ofNullable(matching(where(ID).is(name)).get(name));
  }

  /** From one snapshot, so that the documents of a commit are seen together. */
  private Map<String, String> matching(Criteria names) {
    Query query = Query.query(names).with(Sort.by(ID)).withReadConcern(ReadConcern.SNAPSHOT);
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
