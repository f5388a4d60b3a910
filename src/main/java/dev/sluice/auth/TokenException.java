package dev.sluice.auth;

/** A client's token was refused. The message says why, and is safe to show to that client. */
public final class TokenException extends RuntimeException {
  /** Each kind of refusal has the code by which PowerSync's users know it. */
  enum Reason {
    INVALID("PSYNC_S2101"),
    EXPIRED("PSYNC_S2103"),
    LIVES_TOO_LONG("PSYNC_S2104"),
    WRONG_AUDIENCE("PSYNC_S2105"),
    MISSING("PSYNC_S2106"),
    KEYS_UNREADABLE("PSYNC_S2204");

    private final String code;

    Reason(String code) {
      this.code = code;
    }
  }

  private final Reason reason;

  TokenException(Reason reason, String message) {
    super(message, null, false, false);
    this.reason = reason;
  }

  static TokenException invalid(String message) {
    return new TokenException(Reason.INVALID, message);
  }

  static TokenException malformed() {
    return invalid("Token is not a well-formed JWT. Check the token format.");
  }

  public String code() {
    return reason.code;
  }
}
