package dev.sluice.auth;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSObject;
import dev.sluice.auth.TokenException.Reason;
import java.text.ParseException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Checks the JWTs of sync clients against the configured keys and audiences. */
public final class ClientTokens {
  private static final int CLOCK_ALLOWANCE_SECONDS = 60;
  private static final int MAX_LIFETIME_SECONDS = 86_400;

  /** Keeps a number such as 1e999999999 from being written out. */
  private static final int MAX_SCALE = 100;

  private static final ObjectReader CLAIMS =
      JsonMapper.shared().reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private final Map<String, List<VerificationKey>> keysById = new HashMap<>();
  private final List<VerificationKey> keysWithoutId = new ArrayList<>();
  private final Set<String> audiences;

  /**
   * @throws IllegalArgumentException naming the first key that is unusable
   */
  public ClientTokens(List<Map<String, Object>> jwks, List<String> audiences) {
    this.audiences = Set.copyOf(audiences);
    for (int i = 0; i < jwks.size(); i++) {
      VerificationKey key = VerificationKey.parse(jwks.get(i), i + 1);
      String id = key.id();
      (id == null ? keysWithoutId : keysById.computeIfAbsent(id, _ -> new ArrayList<>())).add(key);
    }
  }

  /**
   * Checks the token in an {@code Authorization} header.
   *
   * @throws TokenException if the header holds no acceptable token
   */
  public ClientToken verify(@Nullable String authorizationHeader) {
    String text = AuthorizationHeader.token(authorizationHeader);
    if (text == null) {
      throw new TokenException(
          Reason.MISSING,
          "Authentication required. Send the header \"Authorization: Token <JWT>\".");
    }
    JWSObject token = parse(text);
    checkSignature(token);
    String claimsJson = token.getPayload().toString();
    try {
      JsonNode claims = CLAIMS.readTree(claimsJson);
      if (!claims.isObject()) {
        throw malformed();
      }
      return new ClientToken(userId(claims), claimsJson, checkClaims(claims));
    } catch (JacksonException e) {
      throw malformed();
    }
  }

  private static JWSObject parse(String text) {
    try {
      return JWSObject.parse(text);
    } catch (ParseException | RuntimeException e) {
      // Nimbus throws unchecked exceptions for some headers, such as null.
      throw malformed();
    }
  }

  private void checkSignature(JWSObject token) {
    String id = token.getHeader().getKeyID();
    List<VerificationKey> candidates = keysById.getOrDefault(id, keysWithoutId);
    if (candidates.isEmpty()) {
      throw TokenException.invalid(
          "Could not find an appropriate key in the keystore. "
              + (id == null
                  ? "The token has no kid, so it needs a configured key without one."
                  : "No configured key has the token's kid \"" + id + "\"."));
    }
    JWSAlgorithm algorithm = token.getHeader().getAlgorithm();
    boolean allowed = false;
    for (VerificationKey key : candidates) {
      if (key.allows(algorithm)) {
        allowed = true;
        if (key.signed(token)) {
          return;
        }
      }
    }
    throw TokenException.invalid(
        allowed
            ? "JWT signature verification failed. Check that the configured key is the issuer's."
            : "Unexpected token algorithm "
                + algorithm
                + ". It must be that of the configured key.");
  }

  private static String userId(JsonNode claims) {
    JsonNode subject = required(claims, "sub");
    if (subject.isString()) {
      return subject.stringValue();
    }
    if (!subject.isNumber() || Math.abs((long) subject.decimalValue().scale()) > MAX_SCALE) {
      throw TokenException.invalid("The \"sub\" claim must be a string or a number.");
    }
    return subject.decimalValue().stripTrailingZeros().toPlainString();
  }

  /** Returns when the token expires. */
  private Instant checkClaims(JsonNode claims) {
    Instant expiresAt = checkTimes(claims);
    checkAudience(claims.path("aud"));
    if (claims.hasNonNull("parameters") && !claims.path("parameters").isObject()) {
      throw TokenException.invalid("Payload parameters must be an object.");
    }
    return expiresAt;
  }

  private static Instant checkTimes(JsonNode claims) {
    double now = System.currentTimeMillis() / 1000.0;
    double issued = seconds(claims, "iat");
    double expires = seconds(claims, "exp");
    if (claims.hasNonNull("nbf") && seconds(claims, "nbf") > now + CLOCK_ALLOWANCE_SECONDS) {
      throw TokenException.invalid("JWT is not valid yet: its \"nbf\" claim lies in the future.");
    }
    if (expires < now - CLOCK_ALLOWANCE_SECONDS) {
      throw new TokenException(Reason.EXPIRED, "JWT has expired.");
    }
    // An issue time in the future must not stretch the limit.
    double lifetime = expires - Math.min(issued, now + CLOCK_ALLOWANCE_SECONDS);
    if (lifetime > MAX_LIFETIME_SECONDS) {
      throw new TokenException(
          Reason.LIVES_TOO_LONG,
          "Token must expire in a maximum of %d seconds, got %ds."
              .formatted(MAX_LIFETIME_SECONDS, (long) Math.ceil(lifetime)));
    }
    return Instant.ofEpochMilli((long) (expires * 1000));
  }

  private void checkAudience(JsonNode claim) {
    for (JsonNode audience : claim.isArray() ? claim : List.of(claim)) {
      if (audience.isString() && audiences.contains(audience.stringValue())) {
        return;
      }
    }
    String problem =
        claim.isMissingNode()
            ? "JWT payload is missing a required claim \"aud\"."
            : "Unexpected \"aud\" claim value: " + claim + ".";
    throw new TokenException(
        Reason.WRONG_AUDIENCE, problem + " It must name one of client_auth.audience.");
  }

  private static double seconds(JsonNode claims, String name) {
    JsonNode claim = required(claims, name);
    if (!claim.isNumber()) {
      throw TokenException.invalid("The \"" + name + "\" claim must be a number of seconds.");
    }
    return claim.numberValue().doubleValue();
  }

  private static JsonNode required(JsonNode claims, String name) {
    if (!claims.hasNonNull(name)) {
      throw TokenException.invalid("JWT payload is missing a required claim \"" + name + "\".");
    }
    return claims.path(name);
  }

  private static TokenException malformed() {
    return TokenException.invalid("Token is not a well-formed JWT. Check the token format.");
  }
}
