package dev.sluice.plan;

import dev.sluice.sql.Span;
import java.util.Map;

/** The {@code config} key: the edition, and the options that override its defaults. */
record ConfigSection(int edition, Options options) {
  private static final int DEFAULT_FRACTION_DIGITS = 6;
  private static final String PRECISION = "timestamp_max_precision";
  private static final String SQLITE_ENGINE = "unstable_sqlite_expression_engine";
  private static final String[] KEYS = {
    "edition",
    "timestamps_iso8601",
    PRECISION,
    "versioned_bucket_ids",
    "fixed_json_extract",
    "custom_postgres_types",
    SQLITE_ENGINE,
    "storage_version"
  };

  static ConfigSection read(YamlFields root, String defaultSchema, Diagnostics diagnostics) {
    YamlFields config =
        root.get("config").map(value -> value.fields(KEYS)).orElse(new YamlFields(Map.of()));
    int edition = config.get("edition").map(value -> value.integer(1, 3)).orElse(1);
    boolean modern = edition > 1;
    boolean fixedJson = config.flag("fixed_json_extract", modern);
    // Only checked: bucket names always carry their family's id.
    config.flag("versioned_bucket_ids", modern);
    if (config.flag(SQLITE_ENGINE, false)) {
      Span span = config.get(SQLITE_ENGINE).orElseThrow().span();
      if (edition == 3 && fixedJson) {
        diagnostics.warn(span, "This option changes nothing: Sluice has one evaluator. Remove it.");
      } else {
        diagnostics.error(span, "This option needs edition 3 and `fixed_json_extract`. Remove it.");
      }
    }
    int errorsBefore = diagnostics.errorCount();
    config
        .get("storage_version")
        .filter(version -> version.integer(2, 3) == 3 && diagnostics.errorCount() == errorsBefore)
        .ifPresent(version ->
            diagnostics.warn(
                version.span(),
                "Storage version 3 is unstable in PowerSync and changes nothing in Sluice."));
    return new ConfigSection(
        edition, new Options(defaultSchema, format(config, modern, diagnostics), fixedJson));
  }

  private static ValueFormat format(YamlFields config, boolean modern, Diagnostics diagnostics) {
    boolean iso = config.flag("timestamps_iso8601", modern);
    int digits = DEFAULT_FRACTION_DIGITS;
    YamlNode precision = config.get(PRECISION).orElse(null);
    if (precision != null) {
      digits = 3 * precision.choice("seconds", "milliseconds", "microseconds", "nanoseconds");
      if (!iso) {
        diagnostics.error(
            precision.span(), "`" + PRECISION + "` needs `timestamps_iso8601: true`.");
      }
    }
    return new ValueFormat(iso, digits, config.flag("custom_postgres_types", modern));
  }
}
