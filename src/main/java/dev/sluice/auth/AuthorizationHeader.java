package dev.sluice.auth;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads an {@code Authorization} header. */
final class AuthorizationHeader {
  private static final List<String> SCHEMES = List.of("Token ", "Bearer ");

  private AuthorizationHeader() {}

  /** The one word after the scheme, or null if the header has another form. */
  static @Nullable String token(@Nullable String header) {
    if (header == null) {
      return null;
    }
    for (String scheme : SCHEMES) {
      if (header.startsWith(scheme)) {
        String token = header.substring(scheme.length());
        return token.isEmpty() || token.indexOf(' ') >= 0 || token.indexOf('\t') >= 0
            ? null
            : token;
      }
    }
    return null;
  }
}
