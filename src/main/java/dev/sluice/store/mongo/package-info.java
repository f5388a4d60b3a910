/**
 * Keeps the store in the collections {@code sluice_*} of a MongoDB replica set. Spring Data handles
 * the schema, plans and documents; what runs for each commit or client uses the driver.
 */
@NullMarked
package dev.sluice.store.mongo;

import org.jspecify.annotations.NullMarked;
