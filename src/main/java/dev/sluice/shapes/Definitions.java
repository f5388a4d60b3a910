package dev.sluice.shapes;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.plan.TableName;
import dev.sluice.replication.ShapeDefinition;
import dev.sluice.replication.ShapeException;
import dev.sluice.replication.ShapeSchema;
import dev.sluice.source.Source;
import java.time.Duration;

/**
 * Turns queries into definitions. A query that has been seen before needs neither compiler nor
 * source.
 */
final class Definitions {
  private static final long MAX_BYTES = 48 << 20;
  private static final Duration SCHEMA_KEPT = Duration.ofSeconds(2);

  record Named(String name, ShapeDefinition definition) {}

  private final Source source;
  private final LoadingCache<TableName, ShapeSchema> schemas;
  private final Cache<ShapeQuery, Named> resolved =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MAX_BYTES)
          .weigher((ShapeQuery query, Named named) ->
              query.weight() + named.definition().where().length())
          .build();

  Definitions(Source source) {
    this.source = source;
    schemas =
        Caffeine.newBuilder()
            .expireAfterWrite(SCHEMA_KEPT)
            .build(name -> ShapeSchema.read(source, name));
  }

  Named resolve(ShapeQuery query) {
    Named named = resolved.getIfPresent(query);
    if (named == null) {
      ShapeDefinition definition = resolveAfresh(query);
      named = new Named(definition.name(), definition);
      resolved.put(query, named);
    }
    return named;
  }

  private ShapeDefinition resolveAfresh(ShapeQuery query) {
    TableName table = query.tableName(source.defaultSchema());
    ShapeSchema remembered = schemas.getIfPresent(table);
    if (remembered != null) {
      try {
        return query.resolve(remembered);
      } catch (ShapeException _) {
        // The table may just have been altered to fit.
        schemas.invalidate(table);
      }
    }
    return query.resolve(schemas.get(table));
  }
}
