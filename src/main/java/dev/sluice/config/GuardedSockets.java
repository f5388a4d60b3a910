package dev.sluice.config;

import dev.sluice.auth.RejectedAddresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Properties;
import javax.net.SocketFactory;
import org.postgresql.PGProperty;

/**
 * Sockets for the Postgres driver that refuse some addresses. The driver creates this class by
 * name, and connects each socket itself once it has resolved the host.
 */
public final class GuardedSockets extends SocketFactory {
  /** Separated by commas. */
  static final PGProperty RANGES = PGProperty.SOCKET_FACTORY_ARG;

  private final RejectedAddresses rejected;

  public GuardedSockets(Properties properties) {
    rejected = new RejectedAddresses(List.of(properties.getProperty(RANGES.getName()).split(",")));
  }

  @Override
  public Socket createSocket() {
    return new Socket() {
      @Override
      public void connect(SocketAddress endpoint, int timeout) throws IOException {
        var target = (InetSocketAddress) endpoint;
        if (target.isUnresolved()) {
          throw new UnknownHostException(target.getHostString());
        }
        rejected.check(target.getAddress());
        super.connect(endpoint, timeout);
      }
    };
  }

  @Override
  public Socket createSocket(String host, int port) {
    throw unused();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
    throw unused();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) {
    throw unused();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
    throw unused();
  }

  private static UnsupportedOperationException unused() {
    return new UnsupportedOperationException("The driver asks only for unconnected sockets.");
  }
}
