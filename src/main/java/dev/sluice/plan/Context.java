package dev.sluice.plan;

/** What all the queries of one config are compiled with. */
record Context(Options options, Diagnostics diagnostics, Budget budget, SchemaChecks schema) {}
