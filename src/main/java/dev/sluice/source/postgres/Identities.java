package dev.sluice.source.postgres;

import dev.sluice.source.SourceIdentity;

/** Tells one Postgres database from another, with no more than the right to replicate. */
final class Identities {
  private static final String INSUFFICIENT_PRIVILEGE = "42501";

  /** A database keeps its OID when it is renamed. */
  private static final String IDENTITY =
      """
      SELECT d.oid, extract(epoch FROM pg_postmaster_start_time())::text AS started,
             s.confirmed_flush_lsn - '0/0' AS confirmed, s.active
      FROM pg_database d LEFT JOIN pg_replication_slots s ON s.datoid = d.oid AND s.slot_name = ?
      WHERE d.datname = current_database()
      """;

  private Identities() {}

  static SourceIdentity read(Connections connections, String slot) {
    // A pool would answer a refused login only after its timeout.
    try (Session session = connections.openUnpooled()) {
      String system = systemIdentifier(session, connections);
      return session
          .query(
              IDENTITY,
              row ->
                  new SourceIdentity(
                      system + "/" + row.getString("oid"),
                      row.getString("started"),
                      row.getLong("confirmed"),
                      row.getBoolean("active")),
              slot)
          .getFirst();
    }
  }

  private static String systemIdentifier(Session session, Connections connections) {
    try {
      return Long.toUnsignedString(
          session
              .query("SELECT system_identifier FROM pg_control_system()", row -> row.getLong(1))
              .getFirst());
    } catch (PostgresException e) {
      if (!e.is(INSUFFICIENT_PRIVILEGE)) {
        throw e;
      }
    }
    // Every role may call that function unless a host has revoked it. This command cannot be.
    try (Session replication = connections.openReplication()) {
      return replication.query("IDENTIFY_SYSTEM", row -> row.getString("systemid")).getFirst();
    }
  }
}
