package dev.sluice.dev;

import java.io.IOException;

/** Shared to-do lists, to try Sluice on. */
public final class SampleApp {
  /** A member of the list groceries, and not of garden. */
  public static final String USER = "user1";

  static final String CHANGE_ROW = "UPDATE todos SET done = NOT done WHERE id = 1";

  private SampleApp() {}

  public static String syncConfig() throws IOException {
    return Resources.text("sample.yaml");
  }

  static String tablesAndRows() throws IOException {
    return Resources.text("sample.sql");
  }
}
