package dev.sluice.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.TableName;
import dev.sluice.replication.ShapeDefinition;
import dev.sluice.replication.StoredShape;
import dev.sluice.store.LogStore;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class ShapeListTest {
  private static final int STORED = 5000;

  private final NavigableMap<String, String> documents = new TreeMap<>();
  private int read;

  ShapeListTest() {
    for (int id = 0; id < STORED; id++) {
      var definition =
          new ShapeDefinition(
              new TableName("public", "todos"), "(id = " + id + ")", List.of(), false, false);
      var shape =
          new StoredShape(definition.name() + "-1", definition, id, 1, 1, List.of(1L), null, true);
      documents.put("shape/" + definition.name(), JsonMapper.shared().writeValueAsString(shape));
    }
  }

  @Test
  void readsOnlyTheShapesThatItLists() {
    ClientsController.Shapes listed = list("");

    assertThat(listed.total()).isEqualTo(STORED);
    assertThat(listed.shapes()).hasSize(200);
    assertThat(read).isEqualTo(200);
  }

  @Test
  void aSearchReadsEachShapeOnce() {
    assertThat(list("id = 432").shapes())
        .hasSize(11)
        .first()
        .extracting("where")
        .isEqualTo("(id = 4329)");
    assertThat(read).isEqualTo(STORED);
  }

  private ClientsController.Shapes list(String search) {
    InvocationHandler store =
        (_, method, arguments) ->
            method.getName().equals("countDocuments")
                ? (Object) (long) documents.size()
                : page((String) arguments[1], (int) arguments[2]);
    var log =
        (LogStore)
            Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {LogStore.class}, store);
    return ClientsController.Shapes.find(log, search);
  }

  private Map<String, String> page(String after, int limit) {
    var page = new TreeMap<String, String>();
    documents.tailMap(after, false).entrySet().stream()
        .limit(limit)
        .forEach(entry -> page.put(entry.getKey(), entry.getValue()));
    read += page.size();
    return page;
  }
}
