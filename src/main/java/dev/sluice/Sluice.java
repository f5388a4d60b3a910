package dev.sluice;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The command line. */
@Command(
    name = "sluice",
    description = "Keeps the right part of a Postgres database on every device.",
    subcommands = {
      DevCommand.class,
      StartCommand.class,
      ValidateCommand.class,
      ExplainCommand.class,
      TokenCommand.class,
      TestConnectionCommand.class,
      MigrateCommand.class,
      CompactCommand.class,
      ConfirmSourceCommand.class,
      TeardownCommand.class,
      TrainCommand.class
    },
    footer = "%nExit codes: 0 done, 1 failed, 2 wrong usage, 150 the service could not start.",
    sortOptions = false,
    mixinStandardHelpOptions = true,
    versionProvider = Sluice.Version.class,
    scope = ScopeType.INHERIT)
public final class Sluice {
  private Sluice() {}

  public static void main(String[] arguments) {
    // The JVM puts this in place of what it cannot decode, and another user's id would result.
    if (String.join("", arguments).contains("\uFFFD")) {
      System.err.println(
          "An argument is not text in this locale's encoding. Use UTF-8, and set LC_ALL=C.UTF-8.");
      System.exit(CommandLine.ExitCode.USAGE);
    }
    System.exit(
        new CommandLine(new Sluice())
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler((failure, command, _) -> Failure.report(failure, command))
            .execute(arguments));
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Sluice " + Sluice.class.getPackage().getImplementationVersion()};
    }
  }
}
