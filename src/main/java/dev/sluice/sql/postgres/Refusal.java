package dev.sluice.sql.postgres;

/** Why a part of a clause is not taken. The analyzer adds which part. */
final class Refusal extends RuntimeException {
  Refusal(String message) {
    super(message, null, false, false);
  }
}
