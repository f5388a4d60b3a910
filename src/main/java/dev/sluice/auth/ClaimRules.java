package dev.sluice.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.auth.TokenException.Reason;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/**
 * What the payload of a well-signed token must say.
 *
 * @param audienceAdvice ends the message for a token of another audience
 */
record ClaimRules(List<String> audiences, String audienceAdvice, Duration maxLifetime) {
  private static final int CLOCK_ALLOWANCE_SECONDS = 60;

  /** Keeps a number such as 1e999999999 from being written out. */
  private static final int MAX_SCALE = 100;

  /** Of a repeated name these rules would read the last value, and a sync config the first. */
  private static final ObjectReader CLAIMS =
      JsonMapper.shared()
          .reader(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY);

  /** Text that is not Unicode is refused: mending it would give different users one id. */
  ClientToken accept(byte[] payload) {
    try {
      String claimsJson = UTF_8.newDecoder().decode(ByteBuffer.wrap(payload)).toString();
      JsonNode claims = CLAIMS.readTree(claimsJson);
      if (!claims.isObject()) {
        throw TokenException.malformed();
      }
      if (!UTF_8.newEncoder().canEncode(claims.toString())) {
        throw TokenException.invalid(
            "A claim holds half of a surrogate pair, which is not a character.");
      }
      return new ClientToken(userId(claims), claimsJson, checkClaims(claims));
    } catch (CharacterCodingException _) {
      throw TokenException.invalid("JWT payload is not UTF-8.");
    } catch (JacksonException | NumberFormatException _) {
      throw TokenException.malformed();
    }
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

  private Instant checkTimes(JsonNode claims) {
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
    if (lifetime > maxLifetime.toSeconds()) {
      throw new TokenException(
          Reason.LIVES_TOO_LONG,
          "Token must expire in a maximum of %d seconds, got %ds."
              .formatted(maxLifetime.toSeconds(), (long) Math.ceil(lifetime)));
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
    throw new TokenException(Reason.WRONG_AUDIENCE, problem + " " + audienceAdvice);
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
}
