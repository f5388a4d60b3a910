package dev.sluice.auth;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.util.Base64URL;
import dev.sluice.testing.TrustedKeys;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

/** Tokens are signed with the JDK, so that the library which checks them is not its own oracle. */
class ClientTokensTest {
  private static final String SECRET = "a-secret-that-is-32-bytes-or-longer";
  private static final String CLAIMS = "{'sub':'ann','aud':'app','iat':@0,'exp':@600}";
  private static final String HEADER = "{'alg':'HS256','kid':'one'}";

  private final ClientTokens tokens = trusting(secretKey(SECRET, "'kid':'one','alg':'HS256'"));

  @ParameterizedTest
  @ValueSource(
      strings = {
        CLAIMS,
        "{'sub':'\\ud83d\\ude00','aud':'app','iat':@0,'exp':@600}",
        "{'sub':7,'aud':['other','app'],'iat':@0,'exp':@86400}",
        "{'sub':'ann','aud':'app','iat':@-600,'exp':@-30}",
        "{'sub':'ann','aud':'app','iat':@30,'nbf':@30,'exp':@600.5}",
        "{'sub':'é','aud':'app','iat':@0,'exp':@600,'parameters':{'n':9007199254740993}}"
      })
  void acceptsAndKeepsTheClaimsAsWritten(String claims) throws Exception {
    String header = hmac(HEADER, claims, "HmacSHA256", SECRET);
    String written = new Base64URL(header.split("\\.", -1)[1]).decodeToString();

    ClientToken token = tokens.verify(header);

    assertThat(token.claimsJson()).isEqualTo(written);
    assertThat(token.expiresAt().getEpochSecond())
        .isEqualTo((long) JsonMapper.shared().readTree(written).get("exp").doubleValue());
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "'700', 700",
        "700, 700",
        "700.0, 700",
        "7e2, 700",
        "'007', 007",
        "123456789012345678901, 123456789012345678901"
      })
  void aNumericSubjectIsTheUserOfItsDigits(String subject, String userId) throws Exception {
    String header = hmac(HEADER, CLAIMS.replace("'ann'", subject), "HmacSHA256", SECRET);

    assertThat(tokens.verify(header).userId()).isEqualTo(userId);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'aud':'app','iat':@0,'exp':@600}                           | PSYNC_S2101 | "sub"
          {'sub':{},'aud':'app','iat':@0,'exp':@600}                  | PSYNC_S2101 | "sub"
          {'sub':'a','aud':'app','exp':@600}                          | PSYNC_S2101 | "iat"
          {'sub':'a','aud':'app','iat':@0}                            | PSYNC_S2101 | "exp"
          {'sub':'a','aud':'app','iat':@0,'exp':'soon'}               | PSYNC_S2101 | "exp"
          {'sub':'a','aud':'app','iat':@0,'exp':@600,'nbf':@300}      | PSYNC_S2101 | "nbf"
          {'sub':'a','aud':'app','iat':@0,'exp':@600,'parameters':[]} | PSYNC_S2101 | parameters
          {'sub':'a\\ud800','aud':'app','iat':@0,'exp':@600}          | PSYNC_S2101 | surrogate
          {'sub':'a','aud':'app','iat':@0,'exp':@600,'o':['\\udc00']} | PSYNC_S2101 | surrogate
          {'sub':'a','sub':'b','aud':'app','iat':@0,'exp':@600}       | PSYNC_S2101 | well-formed
          ['sub']                                                     | PSYNC_S2101 | well-formed
          {'sub':                                                     | PSYNC_S2101 | well-formed
          {'sub':'a','aud':'app','iat':@-600,'exp':@-61}              | PSYNC_S2103 | expired
          {'sub':'a','aud':'app','iat':@0,'exp':@86401}               | PSYNC_S2104 | 86401s
          {'sub':'a','aud':'app','iat':@900000,'exp':@900600}         | PSYNC_S2104 | 86400 seconds
          {'sub':'a','aud':'app','iat':@0,'exp':1e999}                | PSYNC_S2104 | 86400 seconds
          {'sub':'a','aud':'x','iat':@0,'exp':@600}                   | PSYNC_S2105 | "x"
          {'sub':'a','iat':@0,'exp':@600}                             | PSYNC_S2105 | "aud"
          """)
  void refusesClaims(String claims, String code, String named) throws Exception {
    assertRefused(tokens, hmac(HEADER, claims, "HmacSHA256", SECRET), code, named);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'alg':'HS256','kid':'two'}                      | HmacSHA256 | "two"
          {'alg':'HS256'}                                  | HmacSHA256 | no kid
          {'alg':'HS512','kid':'one'}                      | HmacSHA512 | algorithm HS512
          {'alg':'HS256','kid':'one'}                      | HmacSHA384 | signature
          {'alg':'HS256','kid':'one','crit':['x'],'x':1}   | HmacSHA256 | signature
          {'alg':'none','kid':'one'}                       | HmacSHA256 | well-formed
          {'kid':'one'}                                    | HmacSHA256 | well-formed
          null                                             | HmacSHA256 | well-formed
          """)
  void refusesHeaders(String header, String mac, String named) throws Exception {
    assertRefused(tokens, hmac(header, CLAIMS, mac, SECRET), "PSYNC_S2101", named);
  }

  @Test
  void refusesClaimsThatAreNotUtf8() {
    var rules = new ClaimRules(List.of("app"), "", Duration.ofDays(1));

    assertThatThrownBy(() -> rules.accept("{\"sub\":\"José\"}".getBytes(ISO_8859_1)))
        .isInstanceOf(TokenException.class)
        .hasMessageContaining("UTF-8");
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = {"", "Token", "Token ", "token a.b.c", "Basic a.b.c", "Token a b"})
  void refusesAnAuthorizationOfAnotherForm(String header) {
    assertRefused(tokens, header, "PSYNC_S2106", "Authentication required");
  }

  @Test
  void triesEachKeyWithoutAnIdUnlessOneHasTheTokensId() throws Exception {
    var several =
        trusting(
            secretKey(SECRET, "'kid':'one'"),
            secretKey("another", "'use':'sig'"),
            secretKey("short", "'use':'sig'"));

    for (String header : List.of("{'alg':'HS384'}", "{'alg':'HS384','kid':'unknown'}")) {
      assertThat(several.verify(hmac(header, CLAIMS, "HmacSHA384", "short")).claimsJson())
          .contains("ann");
    }
    assertRefused(several, hmac(HEADER, CLAIMS, "HmacSHA256", "short"), "PSYNC_S2101", "signature");
  }

  @ParameterizedTest
  @CsvSource({
    "RS256, RSA, 2048, SHA256withRSA",
    "RS384, RSA, 2048, SHA384withRSA",
    "RS512, RSA, 2048, SHA512withRSA",
    "ES256, EC, 256, SHA256withECDSAinP1363Format",
    "ES384, EC, 384, SHA384withECDSAinP1363Format",
    "ES512, EC, 521, SHA512withECDSAinP1363Format",
    "EdDSA, Ed25519, 255, EdDSA",
    "EdDSA, Ed448, 448, EdDSA"
  })
  void checksPublicKeySignatures(String alg, String keyType, int bits, String scheme)
      throws Exception {
    var generator = KeyPairGenerator.getInstance(keyType);
    generator.initialize(bits);
    KeyPair pair = generator.generateKeyPair();
    ClientTokens trusted = trusting(publicJwk(pair, keyType));
    String header = "{'alg':'" + alg + "'}";

    assertThat(trusted.verify(signed(header, scheme, pair)).claimsJson()).contains("ann");
    assertRefused(
        trusted, signed(header, scheme, generator.generateKeyPair()), "PSYNC_S2101", "signature");
    assertRefused(
        trusted, hmac("{'alg':'HS256'}", CLAIMS, "HmacSHA256", SECRET), "PSYNC_S2101", "algorithm");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'kty':'oct','kid':'k','k':''}           | key 1 (kid k)
          {'kty':'oct','k':'YWJj','alg':'RS256'}   | its alg is RS256
          {'kty':'OKP','crv':'X25519','x':'YWJj'}  | Ed25519 or Ed448
          {'kty':'RSA'}                            | key 1
          """)
  void namesAnUnusableKey(String jwk, String named) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> trusting(parse(jwk)))
        .withMessageContaining(named);
  }

  private static void assertRefused(ClientTokens by, String header, String code, String named) {
    TokenException refusal = catchThrowableOfType(TokenException.class, () -> by.verify(header));
    assertThat(refusal).hasMessageContaining(named);
    assertThat(refusal.code()).isEqualTo(code);
  }

  @SafeVarargs
  @SuppressWarnings("varargs")
  private static ClientTokens trusting(Map<String, Object>... keys) {
    return TrustedKeys.of(List.of(keys), "app");
  }

  private static Map<String, Object> secretKey(String secret, String fields) {
    return parse("{'kty':'oct','k':'%s',%s}".formatted(Base64URL.encode(secret), fields));
  }

  private static Map<String, Object> publicJwk(KeyPair pair, String keyType) {
    return switch (pair.getPublic()) {
      case RSAPublicKey key -> new RSAKey.Builder(key).build().toJSONObject();
      case ECPublicKey key ->
          new ECKey.Builder(Curve.forECParameterSpec(key.getParams()), key).build().toJSONObject();
      default -> {
        byte[] x509 = pair.getPublic().getEncoded();
        Base64URL raw = Base64URL.encode(Arrays.copyOfRange(x509, 12, x509.length));
        yield Map.of("kty", "OKP", "crv", keyType, "x", raw.toString());
      }
    };
  }

  private static Map<String, Object> parse(String json) {
    return JsonMapper.shared().readerForMapOf(Object.class).readValue(json.replace('\'', '"'));
  }

  private static String hmac(String header, String claims, String algorithm, String secret)
      throws GeneralSecurityException {
    String input = signingInput(header, claims);
    Mac mac = Mac.getInstance(algorithm);
    mac.init(new SecretKeySpec(secret.getBytes(UTF_8), algorithm));
    return "Token " + input + "." + Base64URL.encode(mac.doFinal(input.getBytes(UTF_8)));
  }

  private static String signed(String header, String scheme, KeyPair pair)
      throws GeneralSecurityException {
    String input = signingInput(header, CLAIMS);
    Signature signature = Signature.getInstance(scheme);
    signature.initSign(pair.getPrivate());
    signature.update(input.getBytes(UTF_8));
    return "Bearer " + input + "." + Base64URL.encode(signature.sign());
  }

  /** In the claims, {@code @60} stands for 60 seconds from now. */
  private static String signingInput(String header, String claims) {
    long now = Instant.now().getEpochSecond();
    String timed =
        Pattern.compile("@(-?\\d+)")
            .matcher(claims)
            .replaceAll(offset -> "" + (now + Long.parseLong(offset.group(1))));
    return Base64URL.encode(header.replace('\'', '"'))
        + "."
        + Base64URL.encode(timed.replace('\'', '"'));
  }
}
