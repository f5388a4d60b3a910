package dev.sluice.source.postgres;

import dev.sluice.plan.TableName;
import dev.sluice.source.Problem;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Whether the connection's role can read all of a table. */
record Access(String role, boolean mayUseSchema, boolean maySelect, boolean hasRowSecurity) {
  /** For a select list over pg_class c. */
  static final String COLUMNS =
      """
      quote_ident(current_user) AS role,
      has_schema_privilege(c.relnamespace, 'USAGE') AS may_use_schema,
      has_table_privilege(c.oid, 'SELECT') AS may_select,
      row_security_active(c.oid) AS has_row_security
      """;

  static Access read(ResultSet row) throws SQLException {
    return new Access(
        row.getString("role"),
        row.getBoolean("may_use_schema"),
        row.getBoolean("may_select"),
        row.getBoolean("has_row_security"));
  }

  List<Problem> problems(TableName table) {
    List<String> faults = new ArrayList<>();
    if (!mayUseSchema) {
      faults.add(
          "Table %1$s is in a schema that role %2$s may not use. Run: GRANT USAGE ON SCHEMA %3$s TO %2$s;");
    }
    if (!maySelect) {
      faults.add("Table %1$s may not be read by role %2$s. Run: GRANT SELECT ON %1$s TO %2$s;");
    }
    if (hasRowSecurity) {
      faults.add(
          "Table %1$s has row-level security, which would hide rows from role %2$s. Run: ALTER ROLE %2$s BYPASSRLS;");
    }
    return faults.stream()
        .map(fault ->
            new Problem(true, fault.formatted(table, role, TableName.quote(table.schema()))))
        .toList();
  }
}
