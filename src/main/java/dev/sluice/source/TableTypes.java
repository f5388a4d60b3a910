package dev.sluice.source;

import dev.sluice.sql.postgres.TypedColumn;
import java.util.List;
import java.util.Map;

/**
 * What shapes and validation need to know of a table beyond its {@link TableShape}.
 *
 * @param columns all of them, replicated or not
 * @param keyOrder the columns of the table's key, in the order of its index
 * @param dimensions by column, for the arrays that were declared with more than one
 * @param labels by column, for enums
 */
public record TableTypes(
    List<TypedColumn> columns,
    List<String> keyOrder,
    Map<String, Integer> dimensions,
    Map<String, List<String>> labels) {}
