package dev.sluice.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.util.JSONObjectUtils;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes tokens for development, with a secret that the service trusts. */
public final class TokenSigner {
  private final VerificationKey key;
  private final ClaimRules rules;

  private TokenSigner(VerificationKey key, ClaimRules rules) {
    this.key = key;
    this.rules = rules;
  }

  /**
   * The first symmetric key whose tokens have an audience, and which has this id if one is given.
   */
  public static Optional<TokenSigner> find(List<Issuer> issuers, @Nullable String keyId) {
    return issuers.stream()
        .filter(Issuer::canAccept)
        .flatMap(issuer ->
            issuer.configured().stream()
                .filter(key -> key.isSecret() && (keyId == null || keyId.equals(key.id())))
                .map(key -> new TokenSigner(key, issuer.rules())))
        .findFirst();
  }

  /**
   * Further claims win over the usual ones.
   *
   * @throws TokenException if the service would refuse such a token
   */
  public String sign(String user, Duration lifetime, Map<String, Object> furtherClaims) {
    long now = Instant.now().getEpochSecond();
    var claims = new LinkedHashMap<String, Object>();
    claims.put("sub", user);
    claims.put("aud", rules.audiences().getFirst());
    claims.put("iat", now);
    claims.put("exp", now + lifetime.toSeconds());
    claims.putAll(furtherClaims);
    rules.accept(JSONObjectUtils.toJSONString(claims).getBytes(UTF_8));
    return key.sign(claims);
  }
}
