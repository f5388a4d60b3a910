package dev.sluice.sql.postgres;

/**
 * A column that a where clause may name.
 *
 * @param type the catalog name of the base type, such as {@code int4}; for an array, its element's
 * @param typeModifier {@code atttypmod}, or -1
 * @param collation for a type that has none, the database's, which its cast to text would have
 */
public record TypedColumn(
    String name,
    String type,
    Kind kind,
    boolean isArray,
    int typeModifier,
    Collation collation,
    boolean notNull) {
  public enum Kind {
    BUILT_IN,
    ENUM,
    /** A row type, for which IS NULL looks at the fields. */
    COMPOSITE,
    OTHER
  }

  /** How much of a collation's behaviour is known without asking Postgres. */
  public enum Collation {
    /** C or POSIX: ordered by bytes, and only ASCII letters have a case. */
    BYTEWISE,
    /** C.UTF-8: ordered by bytes, with the case mapping of {@link #SIMPLE_CASE}. */
    CODE_POINT,
    /** Ordered by the locale. Case maps one character to one, as Unicode says. */
    SIMPLE_CASE,
    /** Equal text has equal bytes. Order and case mapping are the locale's. */
    DETERMINISTIC,
    NONDETERMINISTIC;

    /**
     * Classifies a row of {@code pg_collation}, or of {@code pg_database} for the default one.
     *
     * @param provider {@code collprovider} or {@code datlocprovider}
     */
    public static Collation of(char provider, String collate, String ctype, boolean deterministic) {
      if (!deterministic) {
        return NONDETERMINISTIC;
      }
      if (provider != 'c') {
        return DETERMINISTIC;
      }
      boolean byBytes = collate.matches("C|POSIX");
      if (ctype.matches("C|POSIX")) {
        return byBytes ? BYTEWISE : DETERMINISTIC;
      }
      // Turkic locales pair I with a dotless i, and Windows has tables of its own.
      if (!ctype.matches("(?i)(?!tr_|az_|crh_|ku_|tt_)(C|[a-z]{2,3}_[a-z]{2})\\.utf-?8")) {
        return DETERMINISTIC;
      }
      return byBytes || collate.matches("(?i)C\\.utf-?8") ? CODE_POINT : SIMPLE_CASE;
    }
  }
}
