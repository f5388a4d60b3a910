package dev.sluice.dev;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.TableName;
import dev.sluice.replication.ReadProgress;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
  private final ByteArrayOutputStream written = new ByteArrayOutputStream();
  private final ProgressBar bar = new ProgressBar(new PrintStream(written, true, UTF_8));

  @Test
  void staysBelowTheLogAndGoesWhenDone() {
    var slowest = new ReadProgress(new TableName("public", "big"), 1000, 0.25, 500, null);
    var reads =
        List.of(new ReadProgress(new TableName("public", "small"), 9, 0.9, 9, null), slowest);

    bar.show(reads);
    new PrintStream(bar, true, UTF_8).println("logged");
    bar.show(reads);
    assertThat(screen())
        .isEqualTo("logged\n[#####---------------] " + slowest.summary() + " (and 1 more)");

    bar.show(List.of());
    assertThat(screen()).isEqualTo("logged\n");
  }

  private String screen() {
    return written.toString(UTF_8).replaceAll(".*\r\\e\\[K", "").replaceAll("\\e\\[\\?7[lh]", "");
  }
}
