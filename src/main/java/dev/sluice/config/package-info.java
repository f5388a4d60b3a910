/** Reads the service's own configuration file, which has PowerSync's format. */
@NullMarked
package dev.sluice.config;

import org.jspecify.annotations.NullMarked;
