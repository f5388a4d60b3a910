package dev.sluice.auth;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.JWSVerifier;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.ECDSAVerifier;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.MACVerifier;
import com.nimbusds.jose.crypto.RSASSAVerifier;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.KeyOperation;
import com.nimbusds.jose.jwk.KeyUse;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jose.jwk.OctetSequenceKey;
import com.nimbusds.jose.jwk.RSAKey;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.X509EncodedKeySpec;
import java.text.ParseException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A trusted key, with the algorithms that it may be used for. */
final class VerificationKey {
  private static final int STRONG_SECRET_BYTES = 32;
  private static final int SMALLEST_HMAC_BLOCK_BYTES = 64;

  /** What precedes the raw key in its X.509 form (RFC 8410). */
  private static final Map<Curve, String> X509_PREFIXES =
      Map.of(Curve.Ed25519, "302a300506032b6570032100", Curve.Ed448, "3043300506032b6571033a00");

  private interface SignatureCheck {
    boolean passes(JWSObject token) throws JOSEException, GeneralSecurityException;
  }

  private final JWK key;
  private final List<JWSAlgorithm> algorithms;
  private final SignatureCheck check;

  private VerificationKey(JWK key, List<JWSAlgorithm> possible, SignatureCheck check)
      throws InvalidKeySpecException {
    this.key = key;
    this.check = check;
    this.algorithms =
        key.getAlgorithm() == null
            ? possible
            : List.of(JWSAlgorithm.parse(key.getAlgorithm().getName()));
    if (!possible.containsAll(algorithms)) {
      throw new InvalidKeySpecException(
          "its alg is %s, but must be one of %s".formatted(key.getAlgorithm(), possible));
    }
  }

  /**
   * @param number the key's place in the configuration, from 1
   * @throws IllegalArgumentException if the key is unusable
   */
  static VerificationKey parse(Map<String, Object> jwk, int number) {
    String name = "key " + number + (jwk.get("kid") == null ? "" : " (kid " + jwk.get("kid") + ")");
    try {
      return switch (JWK.parse(jwk)) {
        case OctetSequenceKey key -> hmac(key);
        case RSAKey key -> rsa(key);
        case ECKey key -> ecdsa(key);
        case OctetKeyPair key -> eddsa(key);
        default -> throw new InvalidKeySpecException("its kty must be oct, RSA, EC or OKP");
      };
    } catch (ParseException | JOSEException | GeneralSecurityException e) {
      throw new IllegalArgumentException(
          "Client token %s is not a usable JWK: %s".formatted(name, e.getMessage()), e);
    }
  }

  /** Empty unless it is a usable public key for signatures. A published secret is no secret. */
  static Optional<VerificationKey> published(Map<String, Object> jwk) {
    try {
      return Optional.of(parse(jwk, 1)).filter(parsed -> !parsed.isSecret() && parsed.mayVerify());
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  private boolean mayVerify() {
    return (key.getKeyUse() == null || key.getKeyUse().equals(KeyUse.SIGNATURE))
        && (key.getKeyOperations() == null || key.getKeyOperations().contains(KeyOperation.VERIFY));
  }

  @Nullable String id() {
    return key.getKeyID();
  }

  boolean isSecret() {
    return key instanceof OctetSequenceKey;
  }

  boolean isShortSecret() {
    return key instanceof OctetSequenceKey secret
        && secret.toByteArray().length < STRONG_SECRET_BYTES;
  }

  /** Only a secret can sign. */
  String sign(Map<String, Object> claims) {
    var header = new JWSHeader.Builder(algorithms.getFirst()).keyID(id()).build();
    var token = new JWSObject(header, new Payload(claims));
    try {
      token.sign(new MACSigner(padded(key.toOctetSequenceKey())));
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
    return token.serialize();
  }

  boolean allows(JWSAlgorithm algorithm) {
    return algorithms.contains(algorithm);
  }

  boolean signed(JWSObject token) {
    try {
      return allows(token.getHeader().getAlgorithm()) && check.passes(token);
    } catch (JOSEException | GeneralSecurityException malformedSignature) {
      return false;
    }
  }

  private static VerificationKey hmac(OctetSequenceKey key)
      throws JOSEException, InvalidKeySpecException {
    if (key.toByteArray().length == 0) {
      throw new InvalidKeySpecException("its secret k is empty");
    }
    return new VerificationKey(
        key,
        List.of(JWSAlgorithm.HS256, JWSAlgorithm.HS384, JWSAlgorithm.HS512),
        through(new MACVerifier(padded(key))));
  }

  /**
   * Nimbus refuses short secrets, which PowerSync accepts. HMAC itself pads a secret with zeros to
   * the block size (RFC 2104), so doing that here changes no signature.
   */
  private static byte[] padded(OctetSequenceKey key) {
    byte[] secret = key.toByteArray();
    return Arrays.copyOf(secret, Math.max(secret.length, SMALLEST_HMAC_BLOCK_BYTES));
  }

  private static VerificationKey rsa(RSAKey key) throws JOSEException, InvalidKeySpecException {
    return new VerificationKey(
        key,
        List.of(JWSAlgorithm.RS256, JWSAlgorithm.RS384, JWSAlgorithm.RS512),
        through(new RSASSAVerifier(key)));
  }

  private static VerificationKey ecdsa(ECKey key) throws JOSEException, InvalidKeySpecException {
    if (!List.of(Curve.P_256, Curve.P_384, Curve.P_521).contains(key.getCurve())) {
      throw new InvalidKeySpecException("its crv must be P-256, P-384 or P-521");
    }
    var verifier = new ECDSAVerifier(key);
    return new VerificationKey(key, List.of(verifier.supportedECDSAAlgorithm()), through(verifier));
  }

  /** Nimbus would need Tink for this, and has no Ed448. */
  private static VerificationKey eddsa(OctetKeyPair key) throws GeneralSecurityException {
    String prefix = X509_PREFIXES.get(key.getCurve());
    if (prefix == null) {
      throw new InvalidKeySpecException("its crv must be Ed25519 or Ed448");
    }
    HexFormat hex = HexFormat.of();
    byte[] encoded = hex.parseHex(prefix + hex.formatHex(key.getDecodedX()));
    PublicKey publicKey =
        KeyFactory.getInstance("EdDSA").generatePublic(new X509EncodedKeySpec(encoded));
    return new VerificationKey(
        key,
        List.of(JWSAlgorithm.EdDSA),
        token -> {
          Signature signature = Signature.getInstance("EdDSA");
          signature.initVerify(publicKey);
          signature.update(token.getSigningInput());
          // No critical extension is understood, as with the other algorithms.
          return token.getHeader().getCriticalParams() == null
              && signature.verify(token.getSignature().decode());
        });
  }

  private static SignatureCheck through(JWSVerifier verifier) {
    return token -> token.verify(verifier);
  }
}
