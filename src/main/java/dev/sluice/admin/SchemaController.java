package dev.sluice.admin;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.sluice.source.ListedTable;
import dev.sluice.source.Source;
import jakarta.servlet.http.HttpServletRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import tools.jackson.databind.annotation.JsonNaming;

/** Lists the source's tables and columns. */
@RestController
final class SchemaController {
  record Listing(List<Connection> connections, String defaultConnectionTag, String defaultSchema) {}

  record Connection(String id, String tag, List<Schema> schemas) {}

  record Schema(String name, List<Table> tables) {}

  record Table(String name, List<Column> columns) {
    static Table of(ListedTable table) {
      return new Table(table.name().name(), table.columns().stream().map(Column::of).toList());
    }
  }

  @JsonNaming(SnakeCaseStrategy.class)
  record Column(String name, int sqliteType, String internalType, String type, String pgType) {
    static Column of(ListedTable.Column column) {
      int bit =
          switch (column.syncedAs()) {
            case BLOB -> 1;
            case TEXT -> 2;
            case INTEGER -> 4;
            case REAL -> 8;
          };
      return new Column(column.name(), bit, column.type(), column.type(), column.typeName());
    }
  }

  private final Source source;
  private final AdminSettings settings;

  SchemaController(Source source, AdminSettings settings) {
    this.source = source;
    this.settings = settings;
  }

  @PostMapping("/api/admin/v1/schema")
  Data<Listing> schema(HttpServletRequest request) {
    RequestBodies.object(request);
    Map<String, List<Table>> bySchema =
        source.listTables().stream()
            .collect(
                groupingBy(
                    table -> table.name().schema(),
                    LinkedHashMap::new,
                    mapping(Table::of, toList())));
    List<Schema> schemas =
        bySchema.entrySet().stream()
            .map(schema -> new Schema(schema.getKey(), schema.getValue()))
            .toList();
    var connection = new Connection(settings.connectionId(), settings.connectionTag(), schemas);
    return new Data<>(
        new Listing(List.of(connection), settings.connectionTag(), source.defaultSchema()));
  }
}
