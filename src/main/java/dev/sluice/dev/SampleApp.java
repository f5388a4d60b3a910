package dev.sluice.dev;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.springframework.core.io.ClassPathResource;

/** Shared to-do lists, to try Sluice on. */
public final class SampleApp {
  /** A member of the list groceries, and not of garden. */
  public static final String USER = "user1";

  static final String CHANGE_ROW = "UPDATE todos SET done = NOT done WHERE id = 1";

  private SampleApp() {}

  public static String syncConfig() throws IOException {
    return resource("sample.yaml");
  }

  static String tablesAndRows() throws IOException {
    return resource("sample.sql");
  }

  private static String resource(String name) throws IOException {
    return new ClassPathResource(name, SampleApp.class).getContentAsString(UTF_8);
  }
}
