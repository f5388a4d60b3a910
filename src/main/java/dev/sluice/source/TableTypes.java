package dev.sluice.source;

import dev.sluice.sql.postgres.TypedColumn;
import java.util.List;

/**
 * What a shape needs to know of a table beyond its {@link TableShape}.
 *
 * @param columns all of them, replicated or not
 * @param keyOrder the columns of the table's key, in the order of its index
 */
public record TableTypes(List<TypedColumn> columns, List<String> keyOrder) {}
