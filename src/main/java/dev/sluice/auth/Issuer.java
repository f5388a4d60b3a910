package dev.sluice.auth;

import com.nimbusds.jose.util.Base64URL;
import java.net.URI;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A set of trusted keys, and the rules for the tokens that they sign. */
public final class Issuer {
  private static final Pattern SUPABASE_HOST =
      Pattern.compile("db\\.([a-z0-9-]+\\.supabase\\.co)", Pattern.CASE_INSENSITIVE);
  private static final ClaimRules SUPABASE_RULES =
      new ClaimRules(
          List.of("authenticated"),
          "Supabase tokens must have the audience \"authenticated\".",
          Duration.ofDays(7).plusMinutes(20));

  private final List<VerificationKey> configured;
  private final List<PublishedKeys> published;
  private final ClaimRules rules;

  private Issuer(
      List<Map<String, Object>> jwks,
      List<URI> jwksUris,
      RejectedAddresses rejected,
      ClaimRules rules) {
    configured =
        IntStream.range(0, jwks.size())
            .mapToObj(i -> VerificationKey.parse(jwks.get(i), i + 1))
            .toList();
    published =
        jwksUris.stream()
            .map(uri -> new PublishedKeys(new JwksEndpoint(uri, rejected), InstantSource.system()))
            .toList();
    this.rules = rules;
  }

  /**
   * The application's own keys. The URIs are first read when a token is checked.
   *
   * @throws IllegalArgumentException naming the first key that is unusable
   */
  public static Issuer own(
      List<Map<String, Object>> jwks,
      List<URI> jwksUris,
      RejectedAddresses rejected,
      List<String> audiences) {
    var rules =
        new ClaimRules(audiences, "It must name one of client_auth.audience.", Duration.ofDays(1));
    return new Issuer(jwks, jwksUris, rejected, rules);
  }

  /** Supabase Auth: its shared secret, and the published keys of the source's project. */
  public static Issuer supabase(
      @Nullable String secret, String sourceHost, RejectedAddresses rejected) {
    List<Map<String, Object>> jwks =
        secret == null || secret.isEmpty()
            ? List.of()
            : List.of(Map.of("kty", "oct", "alg", "HS256", "k", "" + Base64URL.encode(secret)));
    return new Issuer(jwks, supabaseUri(sourceHost).stream().toList(), rejected, SUPABASE_RULES);
  }

  static Optional<URI> supabaseUri(String sourceHost) {
    return Optional.of(SUPABASE_HOST.matcher(sourceHost))
        .filter(Matcher::matches)
        .map(host -> URI.create("https://" + host.group(1) + "/auth/v1/.well-known/jwks.json"));
  }

  /** Whether it has both keys and an audience, without which no token passes. */
  public boolean canAccept() {
    return !rules.audiences().isEmpty() && !(configured.isEmpty() && published.isEmpty());
  }

  public boolean hasShortSecret() {
    return configured.stream().anyMatch(VerificationKey::isShortSecret);
  }

  /** The keys known at this moment. */
  Stream<VerificationKey> keys() {
    return Stream.concat(
        configured.stream(),
        published.stream().flatMap(p -> p.cached().orElse(List.of()).stream()));
  }

  List<VerificationKey> configured() {
    return configured;
  }

  List<PublishedKeys> published() {
    return published;
  }

  ClaimRules rules() {
    return rules;
  }
}
