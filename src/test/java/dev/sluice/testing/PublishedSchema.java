package dev.sluice.testing;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The JSON Schemas that editors are given. */
public enum PublishedSchema {
  SERVICE("service"),
  SYNC_CONFIG("sync-config");

  private final String name;

  PublishedSchema(String name) {
    this.name = name;
  }

  public JsonNode root() {
    return JsonMapper.shared()
        .readTree(getClass().getResourceAsStream("/schemas/" + name + ".json"));
  }

  public List<String> faultsOf(String yaml) {
    return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
        .getSchema(root())
        .validate(new YAMLMapper().readTree(yaml))
        .stream()
        .map(Object::toString)
        .toList();
  }
}
