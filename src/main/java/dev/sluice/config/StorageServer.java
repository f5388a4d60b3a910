package dev.sluice.config;

/** How to reach the storage database. Its text names the database, without credentials. */
public sealed interface StorageServer permits PostgresServer, MongoServer {}
