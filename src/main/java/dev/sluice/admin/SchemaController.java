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

/** Lists the source's tables and columns. */
@RestController
record SchemaController(Source source, AdminSettings settings) {
  record Listing(List<Connection> connections, String defaultConnectionTag, String defaultSchema) {}

  record Connection(String id, String tag, List<Schema> schemas) {}

  record Schema(String name, List<Table> tables) {}

  record Table(String name, List<Column> columns) {
    static Table of(ListedTable table) {
      return new Table(table.name().name(), table.columns().stream().map(Column::of).toList());
    }
  }

  @ApiJson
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

  @PostMapping("/api/admin/v1/schema")
  Data<Listing> schema(HttpServletRequest request) {
    AdminRequests.object(request);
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
