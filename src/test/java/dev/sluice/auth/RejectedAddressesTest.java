package dev.sluice.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchIOException;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** These only compare addresses. Nothing is resolved or connected to. */
class RejectedAddressesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          local        | 0.0.0.0 127.0.0.1 10.255.255.255 172.16.0.0 172.31.255.255 | 9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0
          local        | 169.254.0.1 192.168.1.1 100.64.0.0 224.0.0.1 255.255.255.255 | 100.63.255.255 100.128.0.0 223.255.255.255
          local        | :: ::1 fd00::1 fe80::1 ff02::1 64:ff9b::a00:1 2002:a00:1:: 2001:db8::1 | 2001:200::1 2a00::1
          10.1.0.0/17  | 10.1.0.0 10.1.127.255 | 10.0.255.255 10.1.128.0 a01::
          10.1.2.3     | 10.1.2.3              | 10.1.2.4
          ::/0         | :: 2a00::1            | 11.0.0.0
          0.0.0.0/0    | 0.0.0.0 11.0.0.0      | 2a00::1
          """)
  void rejectsExactlyItsRanges(String range, String inside, String outside) {
    var rejected = new RejectedAddresses(List.of(range));

    assertThat((inside + " " + outside).split(" ", -1))
        .filteredOn(address ->
            catchIOException(() -> rejected.check(InetAddress.ofLiteral(address))) != null)
        .containsExactly(inside.split(" ", -1));
  }

  @Test
  void seesAnIpv4AddressInIpv6Form() throws IOException {
    byte[] bytes = HexFormat.of().parseHex("00000000000000000000ffff0a000001");
    InetAddress mapped = Inet6Address.getByAddress(null, bytes, 0);

    assertThatIOException()
        .isThrownBy(() -> new RejectedAddresses(List.of("10.0.0.0/8")).check(mapped));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "localhost", "10.0.0.0/33", "10.0.0.0/", "10.0.0.1-10.0.0.9", "10.0.0.1/8"})
  void namesABadEntry(String entry) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new RejectedAddresses(List.of(entry)))
        .withMessageContaining('"' + entry + '"');
  }
}
