package dev.sluice.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeakproofTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          a = 1 OR NOT b                  ; false
          a BETWEEN 1 AND 2 + 3           ; false
          a = ANY ('{1,2}'::int[])        ; false
          a IN (1, 2) AND b IS NOT NULL   ; false
          lower(t) NOT LIKE 'x%'          ; false
          'x' LIKE t                      ; true
          'x' ILIKE ANY (ts)              ; true
          t::int = 1                      ; true
          a = 1 OR - a = 1                ; true
          a IN (1, a + 1)                 ; true
          (ts AT TIME ZONE 'UTC') IS NULL ; true
          """)
  void onlyWhatCanFailOnARowWaitsForTheLimit(String clause, boolean isGuarded) {
    assertThat(Leakproof.within("(mine)", clause).contains("CASE WHEN (mine)"))
        .isEqualTo(isGuarded);
  }
}
