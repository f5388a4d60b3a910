package dev.sluice.source;

import java.util.List;

/**
 * A table as the catalog describes it.
 *
 * @param key columns that are unique at every moment and that the stream always sends; may be empty
 * @param revision changes when rows may have changed without the stream telling
 * @param continuity changes when the stream may have left the table out for a while
 * @param streamed whether the stream carries its changes; if not, it must not be read
 * @param readable whether a read would return all of its rows
 * @param problems what an operator should know, including why it is not streamed or not readable
 */
public record SourceTable(
    TableShape shape,
    List<String> key,
    String revision,
    String continuity,
    long estimatedBytes,
    boolean streamed,
    boolean readable,
    List<Problem> problems) {}
