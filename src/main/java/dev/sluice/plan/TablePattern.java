package dev.sluice.plan;

/** Names tables. A schema or name that ends in {@code %} matches by prefix. */
public record TablePattern(String schema, String name) {
  public boolean matches(TableName table) {
    return matches(schema, table.schema()) && matches(name, table.name());
  }

  private static boolean matches(String pattern, String actual) {
    return pattern.endsWith("%")
        ? actual.regionMatches(0, pattern, 0, pattern.length() - 1)
        : actual.equals(pattern);
  }

  public boolean hasWildcard() {
    return schema.endsWith("%") || name.endsWith("%");
  }
}
