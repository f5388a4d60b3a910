package dev.sluice.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.sql.SqlException;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdentifiersTest {
  @Test
  void foldsNamesUnlessTheyAreQuoted() {
    assertThat(Identifiers.list("ID, \"a,\"\"B\",Éa,order"))
        .containsExactly("id", "a,\"B", "Éa", "order");
    assertThat(Identifiers.qualified("User")).containsExactly("user");
    assertThat(Identifiers.qualified("App.\"To.Do\"")).containsExactly("app", "To.Do");
    assertThat(Identifiers.quote("a\"b")).isEqualTo("\"a\"\"b\"");
  }

  @Test
  void printsAnOrdering() {
    assertThat(Identifiers.orderBy("A asc,\"B\" desc nulls last, a NULLS FIRST", Set.of("a", "B")))
        .isEqualTo("\"a\", \"B\" DESC NULLS LAST, \"a\" NULLS FIRST");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "a,", "a.b.c", "\"\"", "\"a", "a b", "a; DROP TABLE a", "1", "lower(a)"})
  void refusesWhatIsNotAName(String text) {
    assertThatThrownBy(() -> Identifiers.list(text)).isInstanceOf(SqlException.class);
    assertThatThrownBy(() -> Identifiers.qualified(text)).isInstanceOf(SqlException.class);
    assertThatThrownBy(() -> Identifiers.orderBy(text, Set.of("a")))
        .isInstanceOf(SqlException.class);
  }

  @Test
  void refusesToOrderByAHiddenColumn() {
    assertThatThrownBy(() -> Identifiers.orderBy("a, secret", Set.of("a")))
        .hasMessageContaining("no column \"secret\"");
  }
}
