package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Hooks;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AccessTest {
  @AutoClose private final Rig rig = new Rig();

  @Test
  void truncateRemovesRowsAndTheAccessTheyGranted() {
    rig.app.execute(
        """
        CREATE TABLE carts (id int PRIMARY KEY, owner text);
        CREATE TABLE items (id int PRIMARY KEY, cart int);
        INSERT INTO carts SELECT n, 'ann' FROM generate_series(1, 30) n;
        INSERT INTO items SELECT n, n FROM generate_series(1, 30) n
        """);
    rig.serve(
        "SELECT id FROM carts",
        "SELECT id FROM items WHERE cart IN (SELECT id FROM carts WHERE owner = auth.user_id())");
    rig.hooks.after("rowStatesAfter", Hooks.at(3, Hooks.CRASH));
    rig.app.execute(
        "INSERT INTO carts VALUES (31, 'ann'); TRUNCATE carts; INSERT INTO carts VALUES (2, 'bob')");

    List<List<String>> history = rig.history("ann");
    assertThat(history).hasSize(2);
    assertThat(history.getFirst()).hasSize(60);
    assertThat(history.getLast()).containsExactly("carts {\"id\":2}");
    assertThat(rig.rows("bob")).containsExactly("carts {\"id\":2}", "items {\"id\":2}");
  }

  @Test
  void gateThatPartitionsNothingGivesAllOrNothing() {
    rig.app.execute(
        """
        CREATE TABLE salaries (id int PRIMARY KEY); INSERT INTO salaries VALUES (1), (2);
        CREATE TABLE auditors (id text PRIMARY KEY); INSERT INTO auditors VALUES ('bob')
        """);
    rig.serve("SELECT * FROM salaries WHERE auth.user_id() IN (SELECT id FROM auditors)");
    rig.app.execute("INSERT INTO auditors VALUES ('ann')");
    rig.catchUp();
    rig.app.execute("DELETE FROM auditors WHERE id = 'ann'");

    List<String> all = rig.expected("salaries", "SELECT * FROM salaries");
    assertThat(rig.history("ann")).containsExactly(List.of(), all, List.of());
    assertThat(rig.history("bob")).containsExactly(all);
  }

  @Test
  void rowStaysWhileAnyQueryOfItsFamilySelectsIt() {
    rig.app.execute(
        "CREATE TABLE notes (id int PRIMARY KEY, a int, b int); INSERT INTO notes VALUES (1, 1, 1)");
    rig.serve("SELECT id FROM notes WHERE a = 1", "SELECT id FROM notes WHERE b = 1");
    rig.app.execute("UPDATE notes SET a = 0");
    assertThat(rig.rows("ann")).containsExactly("notes {\"id\":1}");
    rig.app.execute("UPDATE notes SET b = 0");
    assertThat(rig.rows("ann")).isEmpty();
  }

  @Test
  void rowsFollowAMiddleLinkThatMovesAndOutliveItsOldParent() {
    rig.app.execute(
        """
        CREATE TABLE members (id text PRIMARY KEY, team int); INSERT INTO members VALUES ('ann', 1), ('bob', 2);
        CREATE TABLE teams (id int PRIMARY KEY); INSERT INTO teams VALUES (1), (2);
        CREATE TABLE boards (id int PRIMARY KEY, team int); INSERT INTO boards VALUES (5, 1);
        CREATE TABLE cards (id int PRIMARY KEY, board int); INSERT INTO cards VALUES (7, 5)
        """);
    rig.serve(
        "SELECT id FROM cards WHERE board IN (SELECT id FROM boards WHERE team IN (SELECT id FROM teams WHERE id IN (SELECT team FROM members WHERE id = auth.user_id())))");
    rig.app.execute("UPDATE boards SET team = 2");
    rig.catchUp();
    rig.app.execute("DELETE FROM teams WHERE id = 1");
    List<String> cards = List.of("cards {\"id\":7}");
    assertThat(rig.history("ann")).containsExactly(cards, List.of());
    assertThat(rig.history("bob")).containsExactly(List.of(), cards);
  }

  @Test
  void eitherOfTwoGatesThatLookAlikeAdmits() {
    rig.app.execute(
        """
        CREATE TABLE reports (id int PRIMARY KEY); INSERT INTO reports VALUES (1);
        CREATE TABLE owners (id text PRIMARY KEY); INSERT INTO owners VALUES ('ann');
        CREATE TABLE reviewers (id text PRIMARY KEY); INSERT INTO reviewers VALUES ('bob')
        """);
    rig.serve(
        "SELECT * FROM reports WHERE auth.user_id() IN (SELECT id FROM owners) OR auth.user_id() IN (SELECT id FROM reviewers)");
    assertThat(Stream.of("ann", "bob", "cy").map(user -> rig.rows(user).size()))
        .containsExactly(1, 1, 0);
  }

  @Test
  void eachElementOfOneRowsArrayGrantsOnItsOwn() {
    rig.app.execute(
        """
        CREATE TABLE rooms (id int PRIMARY KEY, host text, guests jsonb);
        CREATE TABLE people (id int PRIMARY KEY); INSERT INTO people SELECT generate_series(1, 4)
        """);
    rig.serve(
        "SELECT * FROM people WHERE id IN (SELECT guest.value FROM rooms, json_each(rooms.guests) guest WHERE rooms.host = auth.user_id())");
    rig.app.execute("INSERT INTO rooms VALUES (1, 'ann', '[1, 2, 3]')");
    assertThat(rig.rows("ann"))
        .isEqualTo(rig.expected("people", "SELECT * FROM people WHERE id <= 3"));
    rig.app.execute("UPDATE rooms SET guests = '[1, 3]'");
    assertThat(rig.rows("ann")).containsExactly("people {\"id\":1}", "people {\"id\":3}");
  }
}
