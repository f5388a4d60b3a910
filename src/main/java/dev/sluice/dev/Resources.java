package dev.sluice.dev;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.springframework.core.io.ClassPathResource;

/** The files that the jar holds for this package. */
final class Resources {
  private Resources() {}

  static String text(String name) throws IOException {
    return new ClassPathResource(name, Resources.class).getContentAsString(UTF_8);
  }
}
