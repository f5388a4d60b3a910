package dev.sluice.oracle;

import dev.sluice.testing.SluiceProcess;
import java.util.List;
import java.util.Map;

/** A user, with the claims of the token. */
record User(String name, String tenant, List<Integer> teams) {
  static final List<User> ALL =
      List.of(
          new User("ann", "tenant_a", List.of(0, 1)),
          new User("bob", "tenant_b", List.of(1, 5)),
          new User("cat", "tenant_c", List.of(7)));

  String token() {
    return SluiceProcess.signedToken(name, Map.of("tenant", tenant, "teams", teams));
  }

  /** A sync config's condition as Postgres can answer it for this user. */
  String fillIn(String condition) {
    return condition
        .replace("auth.user_id()", "'" + name + "'")
        .replace("auth.parameter('tenant')", "'" + tenant + "'")
        .replace("auth.parameter('teams')", teams.toString().replace('[', '(').replace(']', ')'))
        .replace(Table.ORDERS + ".schema()", "home");
  }
}
