package dev.sluice.source.postgres;

/** How a column compares with a constant. */
enum Comparison {
  EQUAL("="),
  NOT_EQUAL("<>"),
  LESS("<"),
  AT_MOST("<="),
  AT_LEAST(">="),
  GREATER(">");

  final String operator;

  Comparison(String operator) {
    this.operator = operator;
  }

  Comparison negated() {
    return switch (this) {
      case EQUAL -> NOT_EQUAL;
      case NOT_EQUAL -> EQUAL;
      case LESS -> AT_LEAST;
      case AT_MOST -> GREATER;
      case AT_LEAST -> LESS;
      case GREATER -> AT_MOST;
    };
  }

  /** The same comparison with its operands swapped. */
  Comparison mirrored() {
    return switch (this) {
      case EQUAL, NOT_EQUAL -> this;
      case LESS -> GREATER;
      case AT_MOST -> AT_LEAST;
      case AT_LEAST -> AT_MOST;
      case GREATER -> LESS;
    };
  }
}
