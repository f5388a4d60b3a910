package dev.sluice;

import dev.sluice.config.ServiceConfig;

/** Which half of the work a process does. */
enum Role {
  UNIFIED,
  API,
  SYNC;

  boolean replicates() {
    return this != API;
  }

  boolean servesApi() {
    return this != SYNC;
  }

  boolean servesProbes(ServiceConfig config) {
    return switch (config.probes().http()) {
      case ALWAYS -> true;
      case BESIDE_API -> servesApi();
      case NEVER -> false;
    };
  }
}
