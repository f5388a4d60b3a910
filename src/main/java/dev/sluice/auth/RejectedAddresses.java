package dev.sluice.auth;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import org.eclipse.jetty.util.InetAddressSet;

/** The addresses that the service must not connect to. */
public final class RejectedAddresses {
  /** The name of every address that is not public unicast. */
  public static final String LOCAL = "local";

  /** From IANA's registries of special-purpose addresses. Public IPv6 lies within 2000::/3. */
  private static final String LOCAL_RANGES =
      """
      0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
      192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24
      224.0.0.0/3
      ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20
      """;

  private final InetAddressSet ranges = new InetAddressSet();

  /**
   * Reads a list of CIDR ranges, single addresses and {@link #LOCAL}.
   *
   * @throws IllegalArgumentException naming an entry that is none of these
   */
  public RejectedAddresses(List<String> entries) {
    for (String entry : entries) {
      if (entry.equals(LOCAL)) {
        ranges.addAll(List.of(LOCAL_RANGES.split("\\s+")));
      } else {
        add(entry);
      }
    }
  }

  private void add(String range) {
    try {
      // Jetty would look a name up.
      var _ = InetAddress.ofLiteral(range.replaceFirst("/\\d{1,3}$", ""));
      ranges.add(range);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "\"%s\" is neither local nor a range such as 10.0.0.0/8, given by its first address."
              .formatted(range),
          e);
    }
  }

  /** Resolves a host, and refuses it if any of its addresses is rejected. */
  public List<InetAddress> resolve(String host) throws UnknownHostException {
    List<InetAddress> addresses = List.of(InetAddress.getAllByName(host));
    for (InetAddress address : addresses) {
      check(address);
    }
    return addresses;
  }

  /** Judges a resolved address, which must be the very one that is then connected to. */
  public void check(InetAddress address) throws UnknownHostException {
    // This turns an IPv4 address in IPv6 form into the plain one that it would reach.
    if (ranges.test(InetAddress.getByAddress(address.getAddress()))) {
      throw new UnknownHostException(
          "The address %s is in a rejected IP range".formatted(address.getHostAddress()));
    }
  }
}
