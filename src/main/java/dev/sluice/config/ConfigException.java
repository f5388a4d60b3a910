package dev.sluice.config;

/** The service is configured wrong. The message names the place and the remedy, never a secret. */
public final class ConfigException extends RuntimeException {
  public ConfigException(String message) {
    super(message);
  }
}
