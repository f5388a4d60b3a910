package dev.sluice.oracle;

/**
 * A table of the source. All have the same columns, so that any can be a lookup for any other, and
 * differ in how Postgres identifies their rows. A row's {@code slot} is the number that statements
 * find it by, and its {@code stamp} tells its versions apart.
 */
record Table(String schema, String name, Key key, boolean hasFullIdentity) {
  /** The name of the table that each tenant has in a schema of its own. */
  static final String ORDERS = "orders";

  /** Only lookups read it, so DDL on it is judged at every checkpoint even if no write follows. */
  static final Table GRANTS = new Table("public", "grants", Key.INTEGER, false);

  static final int SLOTS = 24;

  /** The columns that schema changes add, rename and drop have names that start with this. */
  static final String EXTRA = "extra";

  /** A row of the table called {@code t}, in the form that {@link Row} reads. */
  static final String AS_JSON =
      "(to_jsonb(t) || jsonb_build_object('body', md5(t.body), 'price', t.price::text))::text";

  enum Key {
    INTEGER("int", "%s", ", PRIMARY KEY (id)"),
    TEXT("text", "'é/\"' || %s", ", PRIMARY KEY (id)"),
    UUID("uuid", "md5((%s)::text)::uuid", ", PRIMARY KEY (id)"),
    /** Moving a row to another team changes its key. */
    COMPOSITE("bigint", "%s", ", PRIMARY KEY (team, id), UNIQUE (id)"),
    /** The replica identity is a unique index, and there is no primary key. */
    INDEX("int", "%s", ", CONSTRAINT %s_key UNIQUE (id)"),
    NONE("bigint", "%s", "");

    private final String type;
    private final String idOfNumber;
    private final String constraints;

    Key(String type, String idOfNumber, String constraints) {
      this.type = type;
      this.idOfNumber = idOfNumber;
      this.constraints = constraints;
    }
  }

  String qualifiedName() {
    return schema + "." + name;
  }

  /** The SQL for an id. Without a key, only identical rows may share one, so none is used twice. */
  String id(String slot, long stamp) {
    return key.idOfNumber.formatted(key == Key.NONE ? stamp + " * 100000::bigint + " + slot : slot);
  }

  String create() {
    return """
    CREATE SCHEMA IF NOT EXISTS %1$s;
    CREATE TABLE %2$s (
      id %3$s NOT NULL, slot int, stamp bigint, owner text, team int NOT NULL, parent int, rank int,
      archived boolean, body text, price numeric, home text DEFAULT '%1$s' %4$s);
    ALTER TABLE %2$s ALTER body SET STORAGE EXTERNAL, %5$s
    """
        .formatted(
            schema,
            qualifiedName(),
            key.type,
            key.constraints.formatted(name),
            identity(hasFullIdentity));
  }

  String identity(boolean full) {
    String usual = key == Key.INDEX ? "USING INDEX " + name + "_key" : "DEFAULT";
    return "REPLICA IDENTITY " + (full || key == Key.NONE ? "FULL" : usual);
  }
}
