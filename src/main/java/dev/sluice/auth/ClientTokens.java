package dev.sluice.auth;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSObject;
import dev.sluice.auth.TokenException.Reason;
import java.text.ParseException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Checks the JWTs of sync clients: finds the key that signed one, then applies its rules. */
public final class ClientTokens {
  private static final Duration WAIT_FOR_KEYS = Duration.ofSeconds(3);

  private record Candidate(VerificationKey key, ClaimRules rules) {}

  private final List<Issuer> issuers;
  private final List<PublishedKeys> published;

  public ClientTokens(List<Issuer> issuers) {
    this.issuers = List.copyOf(issuers);
    published = issuers.stream().flatMap(issuer -> issuer.published().stream()).toList();
  }

  /**
   * Checks the token in an {@code Authorization} header. May wait a few seconds for a JWKS URI.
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
    return signer(token).rules().accept(token.getPayload().toBytes());
  }

  private static JWSObject parse(String text) {
    try {
      return JWSObject.parse(text);
    } catch (ParseException | RuntimeException e) {
      // Nimbus throws unchecked exceptions for some headers, such as null.
      throw TokenException.malformed();
    }
  }

  private Candidate signer(JWSObject token) {
    String id = token.getHeader().getKeyID();
    published.forEach(PublishedKeys::refreshIfStale);
    List<PublishedKeys> unread = unread();
    List<Candidate> candidates = candidates(id);
    Optional<Candidate> signer = signerAmong(candidates, token);
    if (signer.isEmpty() && !areNamed(candidates) && !unread.isEmpty()) {
      awaitDownloads(unread);
      candidates = candidates(id);
      signer = signerAmong(candidates, token);
    }
    if (signer.isPresent()) {
      return signer.get();
    }
    if (!areNamed(candidates)) {
      // The issuer may have a new key, which the client's next try will then find.
      published.stream().filter(keys -> !unread.contains(keys)).forEach(PublishedKeys::refresh);
      if (!unread().isEmpty()) {
        throw new TokenException(
            Reason.KEYS_UNREADABLE,
            "JWKS request failed, and no other key matches. The service's log has the cause.");
      }
    }
    throw mismatch(token, candidates);
  }

  private List<PublishedKeys> unread() {
    return published.stream().filter(keys -> keys.cached().isEmpty()).toList();
  }

  private static void awaitDownloads(List<PublishedKeys> unread) {
    CompletableFuture.allOf(
            unread.stream().map(PublishedKeys::download).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, WAIT_FOR_KEYS.toMillis(), MILLISECONDS)
        .join();
  }

  /** The keys with this id or, if there are none, those without any. */
  private List<Candidate> candidates(@Nullable String id) {
    List<Candidate> all =
        issuers.stream()
            .flatMap(issuer -> issuer.keys().map(key -> new Candidate(key, issuer.rules())))
            .toList();
    List<Candidate> named =
        all.stream().filter(candidate -> id != null && id.equals(candidate.key().id())).toList();
    return named.isEmpty()
        ? all.stream().filter(candidate -> candidate.key().id() == null).toList()
        : named;
  }

  private static boolean areNamed(List<Candidate> candidates) {
    return !candidates.isEmpty() && candidates.getFirst().key().id() != null;
  }

  private static Optional<Candidate> signerAmong(List<Candidate> candidates, JWSObject token) {
    return candidates.stream().filter(candidate -> candidate.key().signed(token)).findFirst();
  }

  private static TokenException mismatch(JWSObject token, List<Candidate> candidates) {
    String id = token.getHeader().getKeyID();
    JWSAlgorithm algorithm = token.getHeader().getAlgorithm();
    if (candidates.isEmpty()) {
      return TokenException.invalid(
          "Could not find an appropriate key in the keystore. "
              + (id == null
                  ? "The token has no kid, so it needs a configured key without one."
                  : "No known key has the token's kid \"" + id + "\"."));
    }
    String unknownId =
        id == null || areNamed(candidates)
            ? ""
            : " No known key has the token's kid \"" + id + "\", so those without one were tried.";
    return TokenException.invalid(
        candidates.stream().anyMatch(candidate -> candidate.key().allows(algorithm))
            ? "JWT signature verification failed. Check that the configured key is the issuer's."
                + unknownId
            : "Unexpected token algorithm %s. It must be that of the configured key.%s"
                .formatted(algorithm, unknownId));
  }
}
