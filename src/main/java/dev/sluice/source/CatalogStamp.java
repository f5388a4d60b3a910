package dev.sluice.source;

/**
 * The catalog's entries for some tables at one moment, in a form that one short query compares with
 * the present. Equal stamps cover the same entries.
 *
 * @param query only the source understands it
 * @param tripwire a cheaper query that can rule out a change, or empty if the other is cheap enough
 * @param digest changes with the entries, and may be stored
 */
public record CatalogStamp(String query, String tripwire, String digest) {
  /** Of no tables. */
  public static final CatalogStamp NONE = new CatalogStamp("", "", "");
}
