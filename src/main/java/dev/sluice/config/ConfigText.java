package dev.sluice.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Base64;

/**
 * The text of a service configuration or a sync config.
 *
 * @param origin what messages call it
 * @param folder where the paths in it start from
 */
public record ConfigText(String origin, String text, Path folder) {
  public static ConfigText ofFile(Path file) {
    try {
      return new ConfigText(
          file.toString(), Files.readString(file), file.toAbsolutePath().resolveSibling(""));
    } catch (IOException e) {
      String reason =
          switch (e) {
            case NoSuchFileException _ -> "there is no such file";
            case AccessDeniedException _ -> "permission denied";
            case CharacterCodingException _ -> "it is not UTF-8 text; save it as UTF-8";
            default -> String.valueOf(e.getMessage());
          };
      throw new ConfigException("Cannot read %s: %s.".formatted(file.toAbsolutePath(), reason));
    }
  }

  public static ConfigText inline(String origin, String text) {
    return new ConfigText(origin, text, Path.of(""));
  }

  static ConfigText ofBase64(String origin, String base64) {
    try {
      // The base64 program breaks its output into lines.
      byte[] bytes = Base64.getDecoder().decode(base64.replaceAll("\\s", ""));
      return inline(origin, new String(bytes, UTF_8));
    } catch (IllegalArgumentException _) {
      throw new ConfigException(origin + " is not valid base64.");
    }
  }

  @Override
  public String toString() {
    return origin;
  }
}
