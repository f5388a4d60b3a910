package dev.sluice.oracle;

import dev.sluice.oracle.Query.Audience;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.Stream;

/** The tables of one seed, and the queries and shapes that its configs and clients choose from. */
record Scenario(List<Table> tables, List<Query> queries, List<Shape> shapes) {
  static final int TEAMS = 8;

  private static final List<String> SHARED = List.of("t0", "t1", "t2", "t3");

  /** This would let every row through if a missing column read as NULL. */
  private static final String NOT_REVOKED = "archived IS NOT TRUE";

  /** These mean the same in a sync config and in Postgres. */
  private static final List<String> FILTERS =
      List.of(
          "rank >= 0",
          "rank < 2",
          "NOT archived",
          "rank > 0 AND parent < 18",
          "archived OR rank = 1",
          NOT_REVOKED,
          "price > 100",
          "price BETWEEN 9 AND 100",
          "length(body) > 100");

  static Scenario random(Dice dice) {
    var tables = new ArrayList<>(List.of(Table.GRANTS));
    List<Table.Key> keys = dice.shuffled(List.of(Table.Key.values()));
    for (String name : SHARED) {
      tables.add(new Table("public", name, keys.removeFirst(), dice.oneIn(3)));
    }
    for (User user : User.ALL) {
      tables.add(new Table(user.tenant(), Table.ORDERS, dice.pick(keys), dice.oneIn(3)));
    }
    var queries = new ArrayList<Query>();
    for (int i = 0; i < 3 * SHARED.size(); i++) {
      List<Audience> audiences =
          dice.oneIn(5) ? List.of(audience(dice), audience(dice)) : List.of(audience(dice));
      queries.add(new Query(SHARED.get(i % SHARED.size()), dice.pick(FILTERS), audiences));
    }
    var tenant = new Audience("home", Table.ORDERS + ".schema() = auth.parameter('tenant')", null);
    queries.add(new Query(Table.ORDERS, FILTERS.getFirst(), List.of(tenant)));
    queries.add(new Query(Table.ORDERS, dice.pick(FILTERS), List.of(gated(tenant, dice))));
    List<Table> lasting = tables.subList(1, tables.size() - 1);
    return new Scenario(
        tables,
        queries.stream().distinct().toList(),
        Stream.generate(() -> shape(dice.pick(lasting), dice)).limit(10).toList());
  }

  /** The last tenant's table is not among these: a schema change brings it. */
  List<Table> firstTables() {
    return tables.subList(0, tables.size() - 1);
  }

  /** The names that clients see. */
  List<String> tableNames() {
    return tables.stream().map(Table::name).distinct().toList();
  }

  List<Question> questions() {
    var all = new LinkedHashSet<Question>();
    for (User user : User.ALL) {
      for (Query query : queries) {
        all.add(query.rowsFor(user));
        query.audiences().forEach(audience -> all.add(audience.valuesFor(user)));
      }
    }
    shapes.forEach(shape -> all.add(shape.rows()));
    return List.copyOf(all);
  }

  /** The conditions that read a row alone. */
  List<String> rowConditions() {
    return Stream.concat(FILTERS.stream(), shapes.stream().map(shape -> shape.rows().where()))
        .distinct()
        .toList();
  }

  /** Has each lookup select nothing whose filter names the column that the grants have lost. */
  static String withoutColumnOfGrants(String sql) {
    String from = "FROM " + Table.GRANTS.name() + " WHERE (%s)";
    return FILTERS.stream()
        .filter(filter -> filter.contains(SchemaChanges.RENAMED))
        .reduce(sql, (text, filter) -> text.replace(from.formatted(filter), from.formatted(false)));
  }

  /** A select list that has the key of any table, or none for all columns. */
  static List<String> columns(Dice dice) {
    if (dice.oneIn(2)) {
      return List.of();
    }
    return Stream.concat(
            Stream.of("id", "team"),
            Stream.of("stamp", "owner", "rank", "archived", "body", "price")
                .filter(_ -> !dice.oneIn(3)))
        .toList();
  }

  private static Audience audience(Dice dice) {
    return switch (dice.below(10)) {
      case 0, 1 -> owner();
      case 2 -> new Audience("team", "team IN auth.parameter('teams')", null);
      case 3 -> gated(new Audience("rank", "rank = " + dice.below(4), null), dice);
      case 4 -> gated(dice.oneIn(2) ? owner() : lookup(1, dice), dice);
      case 5, 6, 7 -> lookup(1, dice);
      default -> lookup(2 + dice.below(2), dice);
    };
  }

  private static Audience owner() {
    return new Audience("owner", "owner = auth.user_id()", "SELECT request.user_id() AS wanted");
  }

  private static Audience lookup(int levels, Dice dice) {
    boolean byTeam = dice.oneIn(2);
    String column = byTeam ? "team" : "parent";
    String select = "SELECT " + (byTeam ? "team" : "slot");
    boolean isGrant = dice.oneIn(2);
    String from =
        " FROM %s WHERE (%s) AND %s"
            .formatted(
                isGrant ? Table.GRANTS.name() : dice.pick(SHARED),
                isGrant && dice.oneIn(2) ? NOT_REVOKED : dice.pick(FILTERS),
                (levels == 1 ? owner() : lookup(levels - 1, dice)).condition());
    return new Audience(
        column,
        column + " IN (" + select + from + ")",
        levels == 1 ? select + " AS wanted" + from.replace("auth.", "request.") : null);
  }

  private static Audience gated(Audience audience, Dice dice) {
    return new Audience(
        audience.column(),
        "%s AND auth.user_id() IN (SELECT owner FROM %s WHERE rank = %d)"
            .formatted(audience.condition(), dice.pick(SHARED), dice.below(4)),
        null);
  }

  private static Shape shape(Table table, Dice dice) {
    String where =
        dice.oneIn(3)
            ? shapeTerm(dice)
            : shapeTerm(dice) + dice.oneOf(" AND ", " OR ", " AND NOT ") + shapeTerm(dice);
    // Without a primary key, full identity makes every column part of the key.
    boolean needsAll = table.key() == Table.Key.NONE || table.key() == Table.Key.INDEX;
    return new Shape(
        table,
        where,
        needsAll ? List.of() : columns(dice),
        table.hasFullIdentity() && dice.oneIn(2));
  }

  private static String shapeTerm(Dice dice) {
    return dice.oneOf(
        "owner = '%s'".formatted(dice.pick(User.ALL).name()),
        "team IN (%d, %d, %d)".formatted(dice.below(TEAMS), dice.below(TEAMS), dice.below(TEAMS)),
        "parent BETWEEN 4 AND " + (8 + dice.below(12)),
        "rank < " + (1 + dice.below(3)),
        "archived",
        "price > 100",
        "owner IS NOT NULL",
        "body LIKE 'long%'");
  }
}
