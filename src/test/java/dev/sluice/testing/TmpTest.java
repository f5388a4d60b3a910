package dev.sluice.testing;

class TmpTest {
  @org.junit.jupiter.api.Test
  void t() {
    try (var d = TestPostgres.shared().newDatabase()) {
      d.execute("select pg_create_logical_replication_slot('a','pgoutput')");
      d.execute("create table t(a int); insert into t values (1)");
    }
  }
}
