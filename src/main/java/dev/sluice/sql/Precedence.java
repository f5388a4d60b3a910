package dev.sluice.sql;

/** How tightly an operator binds, loosest first. Configs in use depend on this very order. */
enum Precedence {
  NONE,
  OR,
  AND,
  NOT,
  EQUALITY,
  IS,
  ORDERING,
  BETWEEN,
  IN,
  SUM,
  PRODUCT,
  SIGN,
  POSTFIX;

  /** That of the operator which follows an operand, or NONE if the token is no such thing. */
  static Precedence of(Token token) {
    if (!token.is(token.value())) {
      return NONE;
    }
    return switch (token.value()) {
      case "or" -> OR;
      case "and" -> AND;
      case "=", "==", "!=", "<>" -> EQUALITY;
      case "is", "isnull", "notnull" -> IS;
      case "<", "<=", ">", ">=" -> ORDERING;
      case "between" -> BETWEEN;
      case "in" -> IN;
      case "+", "-", "||", "&&" -> SUM;
      case "*", "/", "%" -> PRODUCT;
      case "::", "->", "->>" -> POSTFIX;
      default -> NONE;
    };
  }
}
