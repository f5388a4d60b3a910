package dev.sluice.dev;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.config.ConfigText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileWatchTest {
  private Path file;
  private FileWatch watch;

  @BeforeEach
  void watch(@TempDir Path folder) throws IOException {
    file = Files.writeString(folder.resolve("sync.yaml"), "old");
    watch = new FileWatch(file, "old");
  }

  @Test
  void reportsASaveOnceAndNoneOfItsSteps() throws IOException {
    assertThat(watch.poll()).isEmpty();
    Files.move(file, file.resolveSibling("backup"));
    assertThat(watch.poll()).isEmpty();
    Files.writeString(file, "ne");
    assertThat(watch.poll()).isEmpty();
    Files.writeString(file, "new");
    assertThat(watch.poll()).isEmpty();

    assertThat(watch.poll().map(ConfigText::text)).contains("new");
    assertThat(watch.poll()).isEmpty();
  }

  @Test
  void saysOnceThatTheFileHasGone() throws IOException {
    Files.delete(file);
    assertThat(watch.poll()).isEmpty();

    assertThatThrownBy(watch::poll).hasMessageContaining("no such file");
    assertThat(watch.poll()).isEmpty();
  }
}
