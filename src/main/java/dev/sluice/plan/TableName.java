package dev.sluice.plan;

import dev.sluice.sql.postgres.Identifiers;

/** A table of the source. */
public record TableName(String schema, String name) {
  @Override
  public String toString() {
    return quote(schema) + "." + quote(name);
  }

  /** Without quotes, for people to read. */
  public String describe() {
    return schema + "." + name;
  }

  /** Quotes an identifier as standard SQL does. */
  public static String quote(String identifier) {
    return Identifiers.quote(identifier);
  }
}
