package dev.sluice.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.MongoCredential;
import com.mongodb.spi.dns.InetAddressResolver;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MongoReaderTest {
  @Test
  void theUriIsEnoughAndItsPasswordIsNeverShown() {
    MongoServer server =
        read("uri: 'mongodb://ann:hunter%402@a,b:27018/sync?replicaSet=rs0&tls=true'");

    assertThat(server).hasToString("a:27017,b:27018/sync");
    assertThat(server.settings().getSslSettings().isEnabled()).isTrue();
    assertThat(server.settings().getCredential().getPassword()).isEqualTo("hunter@2".toCharArray());
  }

  @Test
  void keysWinOverTheUri() {
    MongoServer server =
        read(
            "uri: 'mongodb://ann@a/one?authSource=admin', database: two, username: 'b@b',"
                + " password: 'p +/:%é', max_pool_size: 3");

    MongoCredential login = server.settings().getCredential();
    assertThat(List.of(login.getUserName(), new String(login.getPassword()), login.getSource()))
        .containsExactly("b@b", "p +/:%é", "admin");
    assertThat(server.database()).isEqualTo("two");
    assertThat(server.maxPoolSize()).isEqualTo(3);
  }

  @Test
  void rejectedAddressesDoNotResolve() throws IOException {
    InetAddressResolver resolver =
        read("uri: 'mongodb://a/x', reject_ip_ranges: [127.0.0.2]")
            .settings()
            .getInetAddressResolver();

    assertThat(resolver.lookupByName("127.0.0.1")).hasSize(1);
    assertThatThrownBy(() -> resolver.lookupByName("127.0.0.2")).hasMessageContaining("127.0.0.2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          database: x                                     | uri must look like
          uri: 'postgresql://u:hunter2@db/x'              | uri must look like
          uri: 'mongodb://u:hunter2/x@db/x'               | uri must look like
          uri: 'mongodb://u:hunter2@x@db/x'               | uri must look like
          uri: 'mongodb://u:hunter2%zz@db/x'              | uri must look like
          uri: 'mongodb://u:hunter2@db'                   | database is missing
          uri: 'mongodb://db', database: a.b              | database must not
          uri: 'mongodb://db/x', password: hunter2        | username is missing
          uri: 'mongodb://db/x', sslmode: verify-full     | sslmode is for Postgres
          uri: 'mongodb://db/x?tls=true&tlsCAFile=ca.pem' | uri names a TLS file
          """)
  void refusesWithoutQuotingThePassword(String keys, String message) {
    assertThatThrownBy(() -> read(keys))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("line 2: storage." + message)
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  private static MongoServer read(String keys) {
    String file =
        "replication: { connections: [{ uri: 'postgresql://u@db/x' }] }\nstorage: { type: mongodb, %s }"
            .formatted(keys);
    return (MongoServer)
        ServiceConfig.read(ConfigText.inline("service.yaml", file), null, Map.of()).storage();
  }
}
