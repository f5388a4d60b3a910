package dev.sluice.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.store.Sha256;
import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tokens that open the admin API. With none, it is closed. */
public final class AdminTokens {
  // Digests all have one length, so the time of a comparison reveals nothing about a token.
  private final List<byte[]> digests;

  public AdminTokens(List<String> tokens) {
    digests = tokens.stream().map(AdminTokens::digest).toList();
  }

  public boolean accepts(@Nullable String authorizationHeader) {
    String token = AuthorizationHeader.token(authorizationHeader);
    if (token == null) {
      return false;
    }
    byte[] offered = digest(token);
    boolean found = false;
    for (byte[] digest : digests) {
      found |= MessageDigest.isEqual(digest, offered);
    }
    return found;
  }

  private static byte[] digest(String token) {
    return Sha256.of(token.getBytes(UTF_8));
  }

  public boolean isEmpty() {
    return digests.isEmpty();
  }
}
