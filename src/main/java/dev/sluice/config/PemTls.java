package dev.sluice.config;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.Socket;
import java.util.Properties;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;
import org.postgresql.ssl.PGjdbcHostnameVerifier;
import org.postgresql.ssl.WrappedFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;

/**
 * TLS for the Postgres driver from PEM text, where its own support wants files. The driver creates
 * it by name, so its settings travel in the driver's properties. With no authorities given, it
 * trusts those of the JVM.
 */
public final class PemTls extends WrappedFactory implements HostnameVerifier {
  static final PGProperty AUTHORITIES = PGProperty.SSL_ROOT_CERT;
  static final PGProperty CERTIFICATE = PGProperty.SSL_CERT;
  static final PGProperty PRIVATE_KEY = PGProperty.SSL_KEY;
  static final PGProperty SERVER_NAME = PGProperty.SSL_FACTORY_ARG;

  private final @Nullable String serverName;

  public PemTls(Properties properties) {
    serverName = SERVER_NAME.getOrDefault(properties);
    var stores =
        new PemSslStoreBundle(
            store(CERTIFICATE.getOrDefault(properties), PRIVATE_KEY.getOrDefault(properties)),
            store(AUTHORITIES.getOrDefault(properties), null));
    factory = SslBundle.of(stores).createSslContext().getSocketFactory();
  }

  private static @Nullable PemSslStore store(@Nullable String certificates, @Nullable String key) {
    return certificates == null
        ? null
        : PemSslStore.of(
            PemContent.of(certificates).getCertificates(),
            key == null ? null : PemContent.of(key).getPrivateKey());
  }

  @Override
  public Socket createSocket(Socket socket, String host, int port, boolean autoClose)
      throws IOException {
    return super.createSocket(socket, requireNonNullElse(serverName, host), port, autoClose);
  }

  @Override
  public boolean verify(String host, SSLSession session) {
    return PGjdbcHostnameVerifier.INSTANCE.verify(requireNonNullElse(serverName, host), session);
  }
}
