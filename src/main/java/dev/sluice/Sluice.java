package dev.sluice;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The command line. */
@Command(
    name = "sluice",
    description = "Keeps the right part of a Postgres database on every device.",
    subcommands = {StartCommand.class, DevCommand.class},
    mixinStandardHelpOptions = true,
    versionProvider = Sluice.Version.class,
    scope = ScopeType.INHERIT)
public final class Sluice {
  private Sluice() {}

  /** A command that has started returns, and the web server's threads keep the process alive. */
  public static void main(String[] arguments) {
    int exitCode =
        new CommandLine(new Sluice())
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler((failure, _, _) -> FailedStart.report(failure))
            .execute(arguments);
    if (exitCode != 0) {
      System.exit(exitCode);
    }
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Sluice " + Sluice.class.getPackage().getImplementationVersion()};
    }
  }
}
