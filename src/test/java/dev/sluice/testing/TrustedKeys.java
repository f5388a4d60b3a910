package dev.sluice.testing;

import dev.sluice.auth.ClientTokens;
import dev.sluice.auth.Issuer;
import dev.sluice.auth.RejectedAddresses;
import java.util.List;
import java.util.Map;

/** Checks tokens against given keys alone. */
public final class TrustedKeys {
  private TrustedKeys() {}

  public static ClientTokens of(List<Map<String, Object>> jwks, String audience) {
    return new ClientTokens(
        List.of(Issuer.own(jwks, List.of(), new RejectedAddresses(List.of()), List.of(audience))));
  }
}
