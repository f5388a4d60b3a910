package dev.sluice;

import static java.util.stream.Collectors.joining;

import dev.sluice.config.ConfigText;
import dev.sluice.plan.Diagnostic;
import java.util.List;

/** A sync config's diagnostics, as people read them. */
final class DiagnosticText {
  private DiagnosticText() {}

  /** Each diagnostic with its line and caret, and then the verdict. */
  static String report(ConfigText config, List<Diagnostic> diagnostics) {
    long errors = diagnostics.stream().filter(Diagnostic::fatal).count();
    return diagnostics.stream()
            .map(diagnostic -> diagnostic.render(config.origin(), config.text()) + "\n\n")
            .collect(joining())
        + verdict(config, errors, diagnostics.size() - errors);
  }

  static String verdict(ConfigText config, long errors, long warnings) {
    String state = errors == 0 ? " is valid" : " is invalid: " + count(errors, "error");
    return config.origin()
        + state
        + (warnings == 0 ? "." : ", " + count(warnings, "warning") + ".");
  }

  private static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
