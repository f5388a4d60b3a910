package dev.sluice.plan;

import java.util.List;

/** A plan's events as they were written, with all that is needed to compile them again. */
public record EventSql(Options options, List<Definition> definitions) {
  public EventSql {
    definitions = List.copyOf(definitions);
  }

  public record Definition(String name, List<String> payloads) {
    public Definition {
      payloads = List.copyOf(payloads);
    }
  }
}
