package dev.sluice.dev;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the machine's Postgres server programs. They refuse root, who runs them as postgres. */
final class PostgresPrograms {
  private static final String USER_FOR_ROOT = "postgres";
  static final boolean ROOT = "root".equals(System.getProperty("user.name"));
  private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");

  record Result(boolean succeeded, String output) {}

  private final Path folder;

  private PostgresPrograms(Path folder) {
    this.folder = folder;
  }

  static PostgresPrograms find() throws IOException {
    for (Path folder : candidateFolders()) {
      if (Stream.of("initdb", "pg_ctl", "postgres")
          .allMatch(program -> Files.isExecutable(folder.resolve(program)))) {
        return new PostgresPrograms(folder.resolve("initdb").toRealPath().resolveSibling(""));
      }
    }
    throw new IllegalStateException(
        "The Postgres server programs were not found. Install Postgres 14 or later, or set PG_BIN"
            + " to the folder that holds initdb, pg_ctl and postgres.");
  }

  private static List<Path> candidateFolders() throws IOException {
    String chosen = System.getenv().getOrDefault("PG_BIN", "");
    if (!chosen.isEmpty()) {
      return List.of(Path.of(chosen));
    }
    var folders = new ArrayList<Path>();
    Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv().getOrDefault("PATH", ""))
        .map(Path::of)
        .forEach(folders::add);
    if (Files.isDirectory(DEBIAN_VERSIONS)) {
      try (var versions = Files.list(DEBIAN_VERSIONS)) {
        versions.sorted(Comparator.reverseOrder()).forEach(v -> folders.add(v.resolve("bin")));
      }
    }
    return folders;
  }

  /** Makes a file or folder the property of the user that the programs run as. */
  void handOver(Path path) throws IOException {
    if (!ROOT) {
      return;
    }
    var users = path.getFileSystem().getUserPrincipalLookupService();
    Files.setOwner(path, users.lookupPrincipalByName(USER_FOR_ROOT));
    if (!execute(List.of("test", "-w", path.toString())).succeeded()) {
      throw new IllegalStateException(
          ("Postgres cannot run as root, and the user %s cannot reach %s. Choose a folder whose"
                  + " parents anyone may enter, such as one under /var/tmp, or run as another"
                  + " user.")
              .formatted(USER_FOR_ROOT, path));
    }
  }

  Path path(String program) {
    return folder.resolve(program);
  }

  Result run(String program, String... arguments) throws IOException {
    return execute(
        Stream.concat(Stream.of(path(program).toString()), Stream.of(arguments)).toList());
  }

  private static Result execute(List<String> command) throws IOException {
    var line =
        new ArrayList<String>(ROOT ? List.of("runuser", "-u", USER_FOR_ROOT, "--") : List.of());
    line.addAll(command);
    Process process =
        new ProcessBuilder(line).directory(new File("/")).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Result(process.onExit().join().exitValue() == 0, output.strip());
  }
}
