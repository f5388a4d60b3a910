package dev.sluice.sql.postgres;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes expressions that are mostly well typed, over values at the edges of their types. */
final class RandomClauses {
  /** For each column's type, the values in its rows and in literals. */
  static final Map<String, List<String>> VALUES =
      table(
          """
          bool        t ; f ; yes ; OFF ; 1
          int2        0 ; 1 ; -1 ; 2 ; 3 ; 7 ; 32767 ; -32768
          int4        0 ; 1 ; -1 ; 2 ; 3 ; +10 ; -7 ; 365 ; 16777217 ; 2147483647 ; -2147483648
          int8        0 ; 1 ; -2 ; 10 ; 9007199254740993 ; 9223372036854775807 ; -9223372036854775808
          numeric     0 ; 0.00 ; 1 ; 1.0 ; 10.00 ; 0.1 ; -0.1 ; -0.15 ; .5 ; 2.5 ; -3.5 ; 9999.9999 ; 10000 ; 1e-20 ; 1e40 ; 0.29999999999999999999 ; NaN ; Infinity ; -Infinity
          float4      0 ; -0 ; 1 ; 0.1 ; -2.5 ; 1234567 ; 16777216 ; 3.4e38 ; 1e-45 ; NaN ; Infinity ; -inf
          float8      0 ; -0 ; 1 ; 0.1 ; 0.5 ; -2.5 ; 3 ; 1e-5 ; 1e15 ; 1e23 ; 9007199254740992 ; 1.7e308 ; 5e-324 ; NaN ; Infinity ; -Infinity
          text        ~ ; a ; A ; ab ; ab~~ ; ~b ; a% ; %b ; _ ; %_b% ; a\\%c ; a%c ; \\\\ ; é ; É ; ß ; ｚ ; 😀 ; it's ; "q" ; NULL ; 12 ; ~-3~ ; 1.50 ; t ; 2024-02-29 ; {1,2}
          varchar     a ; ab ; ab~ ; B ; % ; 7
          char(4)     a ; ab ; AB ; ~ ; ~ab ; abcd ; 1 ; é
          uuid        a0000000-0000-4000-8000-000000000001 ; {A0000000000040008000000000000001} ; ffff-ffff-ffff-ffff-ffff-ffff-ffff-ffff ; 00000000-0000-0000-0000-000000000000
          date        2024-01-31 ; 2024-02-29 ; 2024-3-1 ; 1999-12-31 ; 2024-03-10T05:00:00Z ; 0001-01-01 ; 0044-03-15 BC ; 300000-01-01 ; 5874897-12-31 ; infinity ; -infinity
          time        00:00 ; 09:30:00 ; 12:00:00.5 ; 01:02:03.0000005 ; 23:59:59.999999 ; 24:00:00
          timestamp   2024-01-31 00:00:00 ; 2024-02-29T12:00:00.000001 ; 2024-03-10 02:30 ; 2024-11-03 01:30:00+05 ; 1999-12-31 23:59:60 ; 2024-02-29 ; 0001-12-31 23:00:00 BC ; 200000-06-01 00:00:00 ; infinity ; -infinity
          timestamptz 2024-01-31 00:00:00Z ; 2024-02-29 12:00:00.25+02 ; 2024-03-10T07:00:00+00:00 ; 2024-11-03 01:30:00-0530 ; 2024-02-29 ; 1999-12-31 23:59:59 UTC ; 0100-01-01 00:00:00+00 BC ; infinity ; -infinity
          interval    0 ; 1 day ; 24 hours ; 1 mon ; 30 days ; -1 hour ; 1 year 2 mons 3 days 04:05:06 ; 1 mon -1 day ; -1 day +25:30 ; 1.5 weeks ; 0.3 months ; 1.5 years ago ; @ 90 min ; -1-2 3 4:05:06 ; P1Y-2M3DT4H0.5S ; PT-0.000001S ; 100 days -0.25 s
          item_status draft ; open
          jsonb       {"a": 1} ; null
          int4[]      {} ; {1} ; {1,2,3} ; {~3~,~1} ; {1,NULL} ; {null} ; {{1,2},{3,4}} ; {{1,2}} ; [0:1]={1,2} ; [2:2][-1:0]={{"7",0}}
          int8[]      {} ; {1,2} ; {9007199254740993,NULL}
          numeric[]   {1.0,10} ; {1,10.00} ; {NaN,0.1,NULL} ; {}
          float8[]    {0,NaN} ; {-0,NaN} ; {0.1,1e23}
          text[]      {} ; {a,b} ; {b,a,a} ; {"a b","x,y",""} ; {"NULL",NULL} ; {a%,"\\\\\\\\",é} ; {a\\~,"\\""} ; {{a},{ab}}
          varchar[]   {a} ; {ab,B}
          char(4)[]   {a,ab} ; {"ab~"}
          date[]      {2024-02-29,infinity} ; {}
          interval[]  {1 day,1 mon} ; {24:00,30 days}
          """);

  /** Each {@code <kind>} in a form is filled with another form of that kind, or with a leaf. */
  private static final Map<String, List<String>> FORMS =
      table(
          """
          bool   <same> <cmp> <same> ; <same> <cmp> <same> ; <number> <cmp> <number> ; <string> <cmp> <string> ; <moment> <cmp> <moment> ; <bool> AND <bool> ; <bool> OR <bool> ; NOT <bool> ; <any> IS <not> NULL ; <any> NOTNULL ; <bool> IS <not> TRUE ; <bool> IS <not> FALSE ; <bool> IS <not> UNKNOWN ; <same> IS <not> DISTINCT FROM <same> ; <same> <not> BETWEEN <same> AND <same> ; <same> <not> BETWEEN SYMMETRIC <same> AND <same> ; <same> <not> IN (<same>) ; <same> <not> IN (<same>, <same>, <same>) ; <number> IN (<literal>, <literal>, <number>) ; <string> <like> <string> ; <string> <like> <string> ; <string> <like> <each> (<strings>) ; <number> <cmp> <each> (<numbers>) ; <string> <cmp> <each> (<strings>) ; <same> <cmp> <each> (ARRAY[<same>, <same>]) ; <moment> = ANY (<date[]>) ; <interval> = ANY (<interval[]>) ; <int4[]> <set> <int4[]> ; <text[]> <set> <text[]> ; <numbers> <set> <numbers> ; <strings> <set> <strings> ; <int4>::boolean ; <string>::bool
          number <number> + <number> ; <number> - <number> ; <number> * <number> ; <number> / <number> ; <number> % <number> ; <number> ^ <exponent> ; - <number> ; + <number> ; @ <number> ; |/ <number> ; <integer> & <integer> ; <integer> | <integer> ; <integer> # <integer> ; ~ <integer> ; round(<number>) ; floor(<number>) ; ceil(<number>) ; abs(<number>) ; mod(<number>, <number>) ; <number>::<numbertype> ; CAST(<number> AS <numbertype>) ; <string>::<numbertype> ; <bool>::int ; length(<string>) ; <date> - <date> ; (<numbers>)[<index>] ; (<int4[]>)[<index>][<index>] ; array_ndims(<numbers>) ; array_length(<numbers>, <index>) ; cardinality(<strings>)
          string <string> || <string> ; <string> || <any> ; <any> || <string> ; lower(<string>) ; upper(<string>) ; trim(<string>) ; concat(<any>, <any>) ; <any>::<stringtype> ; <item_status>::text ; <jsonb>::text ; (<strings>)[<index>]
          moment <date> + <int4> ; <int2> + <date> ; <date> - <int4> ; <date> + <time> ; <time> + <date> ; <moment> + <interval> ; <interval> + <moment> ; <moment> - <interval> ; <moment> AT TIME ZONE <zone> ; <moment>::<momenttype> ; <moment>::text::<momenttype>
          span   <span> + <span> ; <span> - <span> ; - <span> ; <span> * <factor> ; <factor> * <span> ; <span> / <factor> ; <moment> - <moment> ; <time> - <time> ; <time> + <span> ; justify_days(<span>) ; justify_hours(<span>) ; justify_interval(<span>) ; <span>::time ; <moment>::time ; <span>::text::interval
          numbers ARRAY[<number>, <number>] ; ARRAY[<numbers>, <numbers>] ; ARRAY[[<number>], [<number>]] ; ARRAY[<literal>, '2']::int8[] ; ARRAY[]::int[] ; <numbers> || <numbers> ; <numbers> || <number> ; <number> || <numbers> ; array_cat(<numbers>, <numbers>) ; array_append(<numbers>, <number>) ; array_prepend(<number>, <numbers>) ; (<numbers>)[<index>:<index>] ; (<int4[]>)[:<index>][<index>:] ; (<int4[]>)[<index>][<index>:2] ; <numbers>::<numbertype>[] ; <numbers>::text::float8[]
          strings ARRAY[<string>, <string>] ; <strings> || <strings> ; <strings> || <string> ; array_prepend(<string>, <strings>) ; (<strings>)[<index>:] ; <numbers>::text[] ; <strings>::<stringtype>[] ; <strings>::text::text[]
          """);

  private static final Map<String, List<String>> WORDS =
      table(
          """
          cmp        = ; = ; <> ; != ; < ; <= ; > ; >=
          not        ~ ; NOT
          like       LIKE ; NOT LIKE ; ILIKE ; NOT ILIKE ; ~~ ; !~~*
          each       ANY ; SOME ; ALL
          set        @> ; <@ ; && ; =
          literal    0 ; 1 ; 2 ; -7 ; 0.1 ; 10.0 ; -2.5 ; 1e3 ; 16777217 ; 2147483648 ; -2147483648 ; 9223372036854775808
          exponent   0 ; 1 ; 2 ; 3 ; -1 ; -2 ; 0.5 ; 2.0
          factor     0 ; 2 ; -3 ; 0.5 ; 1.25 ; 7 ; '0.25' ; int2_a
          index      0 ; 1 ; 1 ; 2 ; 3 ; -1 ; 1.5 ; '2' ; int2_a
          zone       'UTC' ; 'America/New_York' ; 'asia/tokyo' ; '+05:30' ; 'UTC-3' ; INTERVAL '-2 hours'
          numbertype smallint ; integer ; bigint ; numeric ; decimal(6,2) ; real ; double precision
          stringtype text ; text ; varchar ; character varying(2) ; char(3) ; char ; bpchar
          momenttype date ; timestamp without time zone ; timestamp with time zone
          """);

  private static final Map<String, List<String>> MEMBERS =
      table(
          """
          bool    bool
          integer int2 ; int4 ; int8
          number  int2 ; int4 ; int8 ; numeric ; float4 ; float8
          string  text ; text ; varchar ; char(4)
          moment  date ; timestamp ; timestamptz
          span    interval ; interval ; interval ; time
          numbers int4[] ; int4[] ; int8[] ; numeric[] ; float8[]
          strings text[] ; text[] ; varchar[] ; char(4)[]
          """);

  private static final List<String> KINDS =
      List.of("bool", "number", "number", "string", "moment", "span", "numbers", "strings", "uuid");
  private static final List<String> ALIKE =
      List.of(
          "coalesce(<same>, <same>)", "greatest(<same>, <same>, <same>)", "least(<same>, <same>)");
  private static final Pattern HOLE = Pattern.compile("<([a-z][\\w\\[\\]]+)>");

  private final Random random;

  RandomClauses(Random random) {
    this.random = random;
  }

  private static Map<String, List<String>> table(String lines) {
    var table = new LinkedHashMap<String, List<String>>();
    for (String line : lines.lines().toList()) {
      String[] parts = line.split(" +", 2);
      table.put(parts[0], List.of(parts[1].split(" ; ")));
    }
    return table;
  }

  static String columnName(String type, String suffix) {
    return type.replace("(4)", "").replace("[]", "s") + "_" + suffix;
  }

  /** In the tables a tilde stands for a space. */
  String quotedValue(String type) {
    return "'" + pick(requireNonNull(VALUES.get(type))).replace('~', ' ').replace("'", "''") + "'";
  }

  String next() {
    return write(random.nextInt(3) == 0 ? "bool" : pick(KINDS), 1 + random.nextInt(3), true);
  }

  private String write(String wanted, int depth, boolean top) {
    if (WORDS.containsKey(wanted)) {
      return pick(WORDS.get(wanted)).replaceAll("^~$", "");
    }
    String kind = wanted.equals("any") || random.nextInt(40) == 0 ? pick(KINDS) : wanted;
    if (depth == 0 || !FORMS.containsKey(kind) || (!top && random.nextInt(3) == 0)) {
      return leaf(MEMBERS.containsKey(kind) ? pick(MEMBERS.get(kind)) : kind);
    }
    boolean alike = random.nextInt(12) == 0;
    String same = alike ? kind : pick(KINDS);
    String text =
        HOLE.matcher(pick(alike ? ALIKE : FORMS.get(kind)))
            .replaceAll(hole ->
                Matcher.quoteReplacement(
                    write(hole.group(1).equals("same") ? same : hole.group(1), depth - 1, false)));
    // Without parentheses, the two parsers must agree on precedence.
    return random.nextInt(4) == 0 ? text : "(" + text + ")";
  }

  private String leaf(String type) {
    int choice = random.nextInt(40);
    if (choice < 24 || type.equals("jsonb") || type.equals("item_status")) {
      return columnName(type, random.nextBoolean() ? "a" : "b");
    }
    if (choice < 31 && requireNonNull(MEMBERS.get("number")).contains(type)) {
      return write("literal", 0, false);
    }
    return choice == 39 ? "NULL" : quotedValue(type) + (choice < 35 ? "::" + type : "");
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
