package dev.sluice.auth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.factories.DefaultJWSSignerFactory;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.OctetSequenceKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.jwk.gen.JWKGenerator;
import com.nimbusds.jose.jwk.gen.OctetSequenceKeyGenerator;
import com.sun.net.httpserver.HttpServer;
import dev.sluice.config.ConfigText;
import dev.sluice.config.ServiceConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys from JWKS URIs, on loopback servers of the test's own, and from Supabase. */
class IssuerTest {
  private static final RejectedAddresses NONE = new RejectedAddresses(List.of());

  private static final class KeyServer implements AutoCloseable {
    final AtomicInteger requests = new AtomicInteger();
    final Semaphore answers = new Semaphore(1000);
    final HttpServer http;
    volatile int status = 200;
    volatile String body = "{}";
    volatile String location = "/";

    KeyServer(String address) throws IOException {
      http = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral(address), 0), 0);
      http.createContext(
          "/",
          exchange -> {
            try (exchange) {
              requests.incrementAndGet();
              answers.acquireUninterruptibly();
              exchange.getResponseHeaders().add("Location", location);
              exchange.sendResponseHeaders(status, 0);
              exchange.getResponseBody().write(body.getBytes(UTF_8));
            }
          });
      http.start();
    }

    void publish(Object... keys) {
      body = "{\"keys\":" + List.of(keys) + "}";
    }

    URI uri() {
      InetSocketAddress address = http.getAddress();
      return URI.create("http://" + address.getHostString() + ":" + address.getPort() + "/keys");
    }

    @Override
    public void close() {
      http.stop(0);
    }
  }

  @AutoClose private final KeyServer server = new KeyServer("127.0.0.1");
  private final List<PublishedKeys> published = new ArrayList<>();
  private final JWK first = curve("first").generate();
  private final JWK secret = new OctetSequenceKeyGenerator(256).keyID("secret").generate();

  IssuerTest() throws IOException, JOSEException {
    server.publish(first.toPublicJWK());
  }

  @AfterEach
  void finishDownloads() {
    published.forEach(keys -> keys.download().join());
  }

  @Test
  void readsKeysOnFirstUseAndFollowsARotation() throws JOSEException {
    Issuer issuer = issuer(server.uri());
    var tokens = new ClientTokens(List.of(issuer));
    assertThat(server.requests).hasValue(0);
    for (int i = 0; i < 3; i++) {
      assertThat(tokens.verify(token(first)).userId()).isEqualTo("ann");
    }
    assertThat(server.requests).hasValue(1);

    JWK second = curve("second").generate();
    server.publish(second.toPublicJWK());
    assertThatThrownBy(() -> tokens.verify(token(second))).hasMessageContaining("\"second\"");
    issuer.published().getFirst().download().join();

    assertThat(tokens.verify(token(second)).userId()).isEqualTo("ann");
    assertThat(refusal(issuer, token(first))).hasMessageContaining("\"first\"");
  }

  @Test
  void takesOnlyPublicKeysForSignatures() throws JOSEException {
    JWK shared = new OctetSequenceKeyGenerator(256).keyID("shared").generate();
    JWK other = curve("other").generate();
    String fields = other.toPublicJWK().toString().substring(1);
    server.publish(
        shared,
        "{\"use\":\"enc\"," + fields,
        "{\"key_ops\":[\"deriveKey\"]," + fields,
        "{\"kty\":\"future\"}",
        "null",
        first.toPublicJWK());
    Issuer issuer = issuer(server.uri());

    assertThat(new ClientTokens(List.of(issuer)).verify(token(first)).userId()).isEqualTo("ann");
    assertThat(refusal(issuer, token(shared))).hasMessageContaining("appropriate key");
    assertThat(refusal(issuer, token(other))).hasMessageContaining("appropriate key");
  }

  @ParameterizedTest
  @CsvSource({
    "500, {}, status 500",
    "200, <html>, list of keys",
    "200, {}, list of keys",
    "302, {}, redirects"
  })
  void anUnreadableUriFailsOnlyTheTokensThatNeedIt(int status, String body, String cause)
      throws JOSEException {
    server.status = status;
    server.body = body;
    Issuer issuer = issuer(server.uri());

    assertThat(new ClientTokens(List.of(issuer)).verify(token(secret)).userId()).isEqualTo("ann");
    assertThat(refusal(issuer, token(first)).code()).isEqualTo("PSYNC_S2204");
    assertThatIOException()
        .isThrownBy(new JwksEndpoint(server.uri(), NONE)::call)
        .withMessageContaining(cause);
  }

  @Test
  void refusesAnOversizedAnswer() {
    server.publish(" ".repeat(1 << 20));

    assertThatThrownBy(new JwksEndpoint(server.uri(), NONE)::call).hasMessageContaining("exceeded");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jwks_reject_ip_ranges: [local]", "block_local_jwks: true"})
  void judgesTheAddressThatANameResolvesTo(String setting) throws JOSEException {
    String file =
        """
        replication: { connections: [{ uri: 'postgresql://u@db/app' }] }
        storage: { uri: 'postgresql://u@db/store' }
        client_auth: { audience: [app], jwks_uri: 'http://localhost:%d', %s }
        """
            .formatted(server.uri().getPort(), setting);
    Issuer issuer =
        ServiceConfig.read(ConfigText.inline("test", file), null, Map.of()).issuers().getFirst();
    published.addAll(issuer.published());

    assertThat(refusal(issuer, token(first)).code()).isEqualTo("PSYNC_S2204");
    assertThat(server.requests).hasValue(0);
  }

  @Test
  void givesUpWaitingForASlowUriAndUsesItsKeysLater() throws JOSEException {
    server.answers.drainPermits();
    Issuer issuer = issuer(server.uri());
    assertThat(refusal(issuer, token(first)).code()).isEqualTo("PSYNC_S2204");

    server.answers.release();
    finishDownloads();
    assertThat(new ClientTokens(List.of(issuer)).verify(token(first)).userId()).isEqualTo("ann");
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "It needs a second loopback address")
  void judgesTheTargetOfARedirect() throws Exception {
    try (var front = new KeyServer("127.0.0.2")) {
      front.status = 307;
      front.location = server.uri().toString();

      assertThatThrownBy(
              new JwksEndpoint(front.uri(), new RejectedAddresses(List.of("127.0.0.1")))::call)
          .hasMessageContaining("127.0.0.1 is in a rejected IP range");
      assertThat(server.requests).hasValue(0);
      assertThat(new JwksEndpoint(front.uri(), NONE).call()).hasSize(1);
    }
  }

  @Test
  void aRedirectCannotLeaveHttps() throws IOException {
    URI from = URI.create("https://a.test/keys");

    assertThat(JwksEndpoint.redirected(from, "/new")).hasToString("https://a.test/new");
    assertThatIOException().isThrownBy(() -> JwksEndpoint.redirected(from, "http://a.test/keys"));
  }

  @ParameterizedTest
  @CsvSource({
    "db.abc.supabase.co, https://abc.supabase.co/auth/v1/.well-known/jwks.json",
    "db.abc.supabase.co.other.test,",
    "pooler.supabase.com,"
  })
  void findsTheSupabaseProjectInTheSourcesHost(String host, URI expected) {
    assertThat(Issuer.supabaseUri(host).orElse(null)).isEqualTo(expected);
  }

  @Test
  void supabaseTokensHaveTheirOwnAudienceAndLifetime() throws JOSEException {
    String text = "plain text, and not base64: 32 bytes or more";
    JWK key = new OctetSequenceKey.Builder(text.getBytes(UTF_8)).keyID("unlisted").build();
    Issuer supabase = Issuer.supabase(text, "127.0.0.1", NONE);
    Issuer own = Issuer.own(List.of(secret.toJSONObject()), List.of(), NONE, List.of("app"));
    var tokens = new ClientTokens(List.of(supabase, own));

    assertThat(tokens.verify(token(key, "authenticated", 606_000)).userId()).isEqualTo("ann");
    assertThatThrownBy(() -> tokens.verify(token(key, "authenticated", 606_001)))
        .hasMessageContaining("606000 seconds");
    assertThatThrownBy(() -> tokens.verify(token(key, "app", 60)))
        .hasMessageContaining("\"authenticated\"");
    assertThatThrownBy(() -> tokens.verify(token(secret, "authenticated", 60)))
        .hasMessageContaining("client_auth.audience");
    assertThatThrownBy(() -> tokens.verify(token(secret, "app", 606_000)))
        .hasMessageContaining("86400 seconds");
  }

  @Test
  void signsOnlyTokensThatItWouldAccept() {
    List<Map<String, Object>> keys =
        List.of(
            first.toPublicJWK().toJSONObject(), Map.of("kty", "oct", "alg", "HS512", "k", "YWJj"));
    List<Issuer> issuers = List.of(Issuer.own(keys, List.of(), NONE, List.of("app")));
    TokenSigner signer = TokenSigner.find(issuers, null).orElseThrow();

    String token = signer.sign("ann", Duration.ofHours(1), Map.of("org", 7));

    assertThat(new ClientTokens(issuers).verify("Token " + token).claimsJson())
        .contains("\"sub\":\"ann\"", "\"org\":7");
    assertThatThrownBy(() -> signer.sign("ann", Duration.ofDays(2), Map.of()))
        .hasMessageContaining("86400 seconds");
    assertThat(TokenSigner.find(issuers, "first")).isEmpty();
  }

  private Issuer issuer(URI uri) {
    Issuer issuer = Issuer.own(List.of(secret.toJSONObject()), List.of(uri), NONE, List.of("app"));
    published.addAll(issuer.published());
    return issuer;
  }

  private static TokenException refusal(Issuer issuer, String token) {
    return catchThrowableOfType(
        TokenException.class, () -> new ClientTokens(List.of(issuer)).verify(token));
  }

  private static JWKGenerator<?> curve(String id) {
    return new ECKeyGenerator(Curve.P_256).keyID(id);
  }

  private static String token(JWK key) throws JOSEException {
    return token(key, "app", 60);
  }

  private static String token(JWK key, String audience, int seconds) throws JOSEException {
    long now = Instant.now().getEpochSecond();
    var algorithm = key instanceof OctetSequenceKey ? JWSAlgorithm.HS256 : JWSAlgorithm.ES256;
    var token =
        new JWSObject(
            new JWSHeader.Builder(algorithm).keyID(key.getKeyID()).build(),
            new Payload(Map.of("sub", "ann", "aud", audience, "iat", now, "exp", now + seconds)));
    token.sign(new DefaultJWSSignerFactory().createJWSSigner(key, algorithm));
    return "Token " + token.serialize();
  }
}
