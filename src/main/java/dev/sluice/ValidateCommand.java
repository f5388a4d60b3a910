package dev.sluice;

import dev.sluice.config.ConfigText;
import dev.sluice.plan.Compilation;
import dev.sluice.plan.PlanCompiler;
import dev.sluice.source.postgres.PostgresSource;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "validate",
    description = "Prints the errors and warnings of a sync config. Exits with 1 on an error.")
final class ValidateCommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", description = "The sync config.")
  private Path file = Path.of("");

  @Override
  public Integer call() {
    ConfigText config = ConfigText.ofFile(file);
    Compilation compiled = PlanCompiler.compile(config.text(), PostgresSource.DEFAULT_SCHEMA);
    System.out.println(DiagnosticText.report(config, compiled.diagnostics()));
    return compiled.plan() == null ? 1 : 0;
  }
}
