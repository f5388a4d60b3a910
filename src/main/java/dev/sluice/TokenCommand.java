package dev.sluice;

import dev.sluice.auth.Issuer;
import dev.sluice.auth.TokenSigner;
import dev.sluice.config.ConfigException;
import dev.sluice.config.ConfigOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.json.JsonMapper;

@Command(
    name = "token",
    description = "Prints a client token for development, signed with a configured secret.")
final class TokenCommand implements Runnable {
  @Mixin private ConfigOptions options = new ConfigOptions();

  @Option(names = "--sub", required = true, paramLabel = "USER", description = "The user's id.")
  private String user = "";

  @Option(
      names = "--kid",
      paramLabel = "ID",
      description = "The key to sign with (default: the first symmetric one).")
  private @Nullable String keyId;

  @Option(
      names = "--expires-in",
      paramLabel = "SECONDS",
      description = "How long it lasts (default: ${DEFAULT-VALUE}).")
  private int seconds = 43_200;

  @Option(names = "--claims", paramLabel = "JSON", description = "An object of further claims.")
  private String claims = "{}";

  @Override
  public void run() {
    List<Issuer> issuers = options.read(System.getenv()).issuers();
    TokenSigner signer =
        TokenSigner.find(issuers, keyId)
            .orElseThrow(() ->
                new ConfigException(
                    "client_auth needs an audience, and in jwks.keys a key with kty oct%s."
                        .formatted(keyId == null ? "" : " and kid " + keyId)));
    System.out.println(signer.sign(user, Duration.ofSeconds(seconds), furtherClaims()));
  }

  private Map<String, Object> furtherClaims() {
    return JsonMapper.shared()
        .readerForMapOf(Object.class)
        .readValue(JsonOption.object("--claims", claims));
  }
}
