package dev.sluice.plan;

/** Everything outside a query's text that decides what it means. */
public record Options(String defaultSchema, ValueFormat format, boolean fixedJsonExtract) {}
