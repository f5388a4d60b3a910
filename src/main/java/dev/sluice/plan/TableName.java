package dev.sluice.plan;

/** A table of the source. */
public record TableName(String schema, String name) {
  @Override
  public String toString() {
    return quote(schema) + "." + quote(name);
  }

  /** Quotes an identifier as standard SQL does. */
  public static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }
}
