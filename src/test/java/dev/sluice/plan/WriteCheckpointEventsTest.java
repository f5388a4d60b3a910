package dev.sluice.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.compiler.Diagnostic;
import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.compiler.SourceSchema;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteCheckpointEventsTest {
  private static final Map<TableName, List<String>> SOURCE =
      Map.of(new TableName("public", "uploads"), List.of("user_id", "client_id", "n"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          write_checkpoints   | SELECT user_id, client_id, n AS checkpoint FROM uploads |
          write_checkpoints   | SELECT *, n AS checkpoint FROM uploads                  |
          write_checkpoints   | SELECT * FROM not_there_yet                             |
          other               | SELECT n FROM uploads                                   |
          write_checkpoints   | SELECT * FROM uploads                                   | has no checkpoint.
          checkpoint_requests | SELECT n AS checkpoint FROM uploads                     | has no user_id and no client_id.
          """)
  void payloadKnownToLackAFieldIsAnError(String event, String query, String error) {
    String yaml =
        "config: {edition: 3}\nstreams: {}\nevent_definitions:\n  %s:\n    payloads:\n      - %s\n"
            .formatted(event, query);

    var errors =
        PlanCompiler.compile(yaml, "public", new SourceSchema(SOURCE, Map.of(), true))
            .diagnostics()
            .stream()
            .filter(Diagnostic::fatal);

    if (error == null) {
      assertThat(errors).isEmpty();
    } else {
      assertThat(errors)
          .singleElement()
          .extracting(Diagnostic::message)
          .asString()
          .contains(error, "line 6");
    }
  }
}
