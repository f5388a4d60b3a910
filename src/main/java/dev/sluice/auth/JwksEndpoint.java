package dev.sluice.auth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.nimbusds.jose.util.JSONObjectUtils;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.text.ParseException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.eclipse.jetty.client.CompletableResponseListener;
import org.eclipse.jetty.client.ContentResponse;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.util.Promise;

/** Downloads the keys at a JWKS URI. Jetty's client, unlike the JDK's, lets us vet each address. */
record JwksEndpoint(URI uri, RejectedAddresses rejected)
    implements Callable<List<VerificationKey>> {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_REDIRECTS = 5;

  @Override
  public List<VerificationKey> call() throws Exception {
    try (var client = new HttpClient()) {
      client.setSocketAddressResolver((host, port, _, result) -> resolve(host, port, result));
      client.setFollowRedirects(false);
      client.start();
      return keysIn(download(client));
    }
  }

  private void resolve(String host, int port, Promise<List<InetSocketAddress>> result) {
    try {
      result.succeeded(
          rejected.resolve(host).stream()
              .map(address -> new InetSocketAddress(address, port))
              .toList());
    } catch (IOException e) {
      result.failed(e);
    }
  }

  private String download(HttpClient client) throws Exception {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    URI target = uri;
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      ContentResponse response =
          new CompletableResponseListener(
                  client.newRequest(target).accept("application/json"), MAX_BYTES)
              .send()
              .get(deadline - System.nanoTime(), NANOSECONDS);
      if (response.getStatus() == HttpStatus.OK_200) {
        return new String(response.getContent(), UTF_8);
      }
      String location = response.getHeaders().get("Location");
      if (location == null || !HttpStatus.isRedirection(response.getStatus())) {
        throw new IOException("It answered with status " + response.getStatus());
      }
      target = redirected(target, location);
    }
    throw new IOException("It redirects more than " + MAX_REDIRECTS + " times");
  }

  static URI redirected(URI from, String location) throws IOException {
    URI to = from.resolve(location);
    if ("https".equalsIgnoreCase(from.getScheme()) && !"https".equalsIgnoreCase(to.getScheme())) {
      throw new IOException("It redirects from HTTPS to an unprotected address");
    }
    return to;
  }

  private static List<VerificationKey> keysIn(String json) throws IOException {
    try {
      Map<String, Object>[] keys =
          JSONObjectUtils.getJSONObjectArray(JSONObjectUtils.parse(json), "keys");
      if (keys != null) {
        return Arrays.stream(keys)
            .filter(Objects::nonNull)
            .flatMap(key -> VerificationKey.published(key).stream())
            .toList();
      }
    } catch (ParseException _) {
      // Reported below.
    }
    throw new IOException("Its answer is not a JSON object with a list of keys");
  }

  /** Without the query, which may hold a secret. */
  @Override
  public String toString() {
    return uri.getScheme() + "://" + uri.getAuthority().replaceFirst(".*@", "") + uri.getPath();
  }
}
