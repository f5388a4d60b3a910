package dev.sluice.dev;

import dev.sluice.config.ConfigException;
import dev.sluice.config.ConfigText;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Notices that a file has been saved. It reads the file again by name, which also sees a save by
 * rename, through a link or on a shared folder, where the system's notifications do not.
 */
public final class FileWatch {
  /** The file's text, or why it cannot be read. */
  private record Sight(String text, boolean readable) {}

  private final Path file;
  private Sight reported;
  private Sight previous;

  public FileWatch(Path file, String knownText) {
    this.file = file;
    reported = new Sight(knownText, true);
    previous = reported;
  }

  /**
   * Returns a new text once two calls in a row have found it, so that a save is not caught half
   * way.
   *
   * @throws ConfigException once, if the file stays unreadable
   */
  public Optional<ConfigText> poll() {
    Sight current = look();
    boolean settled = current.equals(previous);
    previous = current;
    if (!settled || current.equals(reported)) {
      return Optional.empty();
    }
    reported = current;
    if (!current.readable()) {
      throw new ConfigException(current.text());
    }
    return Optional.of(ConfigText.inline(file.toString(), current.text()));
  }

  private Sight look() {
    try {
      return new Sight(ConfigText.ofFile(file).text(), true);
    } catch (ConfigException e) {
      return new Sight(String.valueOf(e.getMessage()), false);
    }
  }
}
