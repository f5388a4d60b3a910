package dev.sluice.oracle;

/** What Postgres is asked in every transaction: which rows of a table pass a condition. */
record Question(String table, String where) {
  /** A made-up table with a row for each value that rows are matched to users by. */
  static final String PROBES = "probes";
}
