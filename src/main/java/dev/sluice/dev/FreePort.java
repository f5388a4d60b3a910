package dev.sluice.dev;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Finds a loopback port on which nothing listens. */
public final class FreePort {
  private FreePort() {}

  public static int any() throws IOException {
    return bind(0);
  }

  static int preferring(int port) throws IOException {
    try {
      return bind(port);
    } catch (IOException _) {
      return any();
    }
  }

  private static int bind(int port) throws IOException {
    try (var socket = new ServerSocket(port, 0, InetAddress.ofLiteral(DevEnvironment.ADDRESS))) {
      return socket.getLocalPort();
    }
  }
}
