package dev.sluice.store.mongo;

/** The store's collections. Their prefix lets them share a database with other data. */
enum Table {
  /** The installation, the lease and the horizon, a record each. First, so it is dropped last. */
  STATE("sluice_state"),
  /** Also holds the progress, so that one command passes the fence and records the commit. */
  COMMITS("sluice_commits"),
  CHUNKS("sluice_chunks"),
  LOOKUPS("sluice_lookups"),
  ROW_STATES("sluice_row_states"),
  HELD_VALUES("sluice_held_values"),
  DOCUMENTS("sluice_documents"),
  PLANS("sluice_plans"),
  WRITE_CHECKPOINTS("sluice_write_checkpoints"),
  REQUESTS("sluice_requests"),
  /** For each long value that was committed, the record that it was written for. */
  SPLIT_VALUES("sluice_split_values"),
  PIECES("sluice_pieces");

  final String collection;

  Table(String collection) {
    this.collection = collection;
  }
}
