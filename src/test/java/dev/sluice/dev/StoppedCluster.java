package dev.sluice.dev;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** Changes the files of a {@link LocalCluster} that is not running. */
public final class StoppedCluster {
  private StoppedCluster() {}

  public static void setTransactionEpoch(Path home, int epoch) {
    try {
      var result =
          PostgresPrograms.find()
              .run("pg_resetwal", "-e", Integer.toString(epoch), home.resolve("data").toString());
      assertThat(result.succeeded()).as(result.output()).isTrue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
