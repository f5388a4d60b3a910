package dev.sluice.auth;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdminTokensTest {
  @ParameterizedTest
  @CsvSource({
    "Bearer first, true",
    "Token second, true",
    "Bearer firs, false",
    "Bearer firstt, false",
    "first, false",
    "'Bearer ', false",
    ", false"
  })
  void acceptsOnlyAConfiguredToken(String header, boolean accepted) {
    assertThat(new AdminTokens(List.of("first", "second", "")).accepts(header)).isEqualTo(accepted);
    assertThat(new AdminTokens(List.of()).accepts(header)).isFalse();
  }
}
