package dev.sluice.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The parts of a {@code postgresql://} URI, decoded. An absent or empty part is null. */
public record PostgresUri(
    @Nullable String username,
    @Nullable String password,
    @Nullable String host,
    @Nullable Integer port,
    @Nullable String database,
    Map<String, String> query) {

  public static final String FORM =
      "must look like postgresql://user:password@host:5432/database, with any of / ? # % in the"
          + " password percent-encoded.";

  // java.net.URI refuses the underscores of Compose's host names, and an @ in a password.
  private static final Pattern PARTS =
      Pattern.compile(
          """
          postgres(?:ql)?://
          (?: (?<username>[^:/?\\#]*) (?: :(?<password>[^/?\\#]*) )? @ )?
          (?<host> \\[[0-9a-fA-F:.]+] | [\\w.-]* ) (?: :(?<port>\\d{1,5}) )?
          (?: /(?<database>[^?\\#@]*) )? (?: \\?(?<query>[^\\#@]*) )?
          """,
          Pattern.COMMENTS);

  /**
   * Splits a URI.
   *
   * @throws IllegalArgumentException if it is malformed; the message may hold the password
   */
  public static PostgresUri parse(String uri) {
    Matcher parts = PARTS.matcher(uri.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException("Not a Postgres URI");
    }
    var query = new HashMap<String, String>();
    for (String pair : StringUtils.tokenizeToStringArray(parts.group("query"), "&")) {
      String[] sides = pair.split("=", 2);
      query.put(sides[0], sides.length == 1 ? "" : StringUtils.uriDecode(sides[1], UTF_8));
    }
    String port = parts.group("port");
    return new PostgresUri(
        decode(parts.group("username")),
        decode(parts.group("password")),
        decode(parts.group("host")),
        port == null ? null : Integer.valueOf(port),
        decode(parts.group("database")),
        query);
  }

  private static @Nullable String decode(@Nullable String part) {
    return part == null || part.isEmpty() ? null : StringUtils.uriDecode(part, UTF_8);
  }

  /** Names the database, without credentials. */
  @Override
  public String toString() {
    return host + (port == null ? "" : ":" + port) + "/" + database;
  }
}
