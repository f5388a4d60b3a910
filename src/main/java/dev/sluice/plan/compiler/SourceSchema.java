package dev.sluice.plan.compiler;

import dev.sluice.plan.TableName;
import java.util.List;
import java.util.Map;

/**
 * What a config is checked against.
 *
 * @param columns those that the source sends of each table. One that no query reads needs only its
 *     name.
 * @param types by table and column, as far as they are known
 * @param isStrict whether a condition on a missing column is an error, and not only a warning
 */
public record SourceSchema(
    Map<TableName, List<String>> columns,
    Map<TableName, Map<String, ColumnType>> types,
    boolean isStrict) {}
