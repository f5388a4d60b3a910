package dev.sluice.store.mongo;

import static com.mongodb.client.model.Filters.exists;
import static dev.sluice.store.TestBatch.batch;
import static dev.sluice.store.TestBatch.key;
import static dev.sluice.store.mongo.Records.ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCredential;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Updates;
import com.mongodb.event.CommandListener;
import com.mongodb.event.CommandStartedEvent;
import dev.sluice.store.Commit;
import dev.sluice.store.FencedException;
import dev.sluice.store.LogWriter;
import dev.sluice.store.Store;
import dev.sluice.store.StoreContract;
import dev.sluice.store.StoreKey;
import dev.sluice.store.StoreUnavailableException;
import dev.sluice.store.TestBatch;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestMongo;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.conversions.Bson;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;

class MongoStoreTest extends StoreContract {
  private static final String LEADER = "sluice store leader";
  private static final String CONTROL = "sluice store control";

  private final TestMongo server = TestMongo.shared();

  /** Runs on the caller's thread, just before the driver sends a command. */
  private volatile Consumer<CommandStartedEvent> beforeCommand = _ -> {};

  private MongoDatabase database;

  @Override
  protected Supplier<Store> newDatabase() {
    database = server.newDatabase();
    var listener =
        new CommandListener() {
          @Override
          public void commandStarted(CommandStartedEvent event) {
            beforeCommand.accept(event);
          }
        };
    MongoClientSettings settings = server.settings().addCommandListener(listener).build();
    return () -> new MongoSetUp(settings, database.getName(), 2).open(true);
  }

  @Override
  protected void dropDatabase() {
    stopFailing();
    server.giveBack(database);
  }

  @Override
  protected void withoutNotifications(Runnable action) {
    fail("'alwaysOn'", CONTROL, "failCommands: ['getMore', 'aggregate'], closeConnection: true");
    var waitingForEvents =
        new Document("currentOp", 1).append("appName", CONTROL).append("op", "getmore");
    SluiceProcess.eventually()
        .until(() -> server.admin(waitingForEvents).getList("inprog", Document.class).isEmpty());
    action.run();
    stopFailing();
  }

  @Test
  void aLeaderPausedInsideATransactionIsCutOff() {
    LogWriter paused = store.tryLead(LONG_LEASE).orElseThrow();
    expireLease();
    var reached = new CompletableFuture<Boolean>();
    var woken = new CompletableFuture<Boolean>();
    beforeCommand =
        event -> {
          if (event.getCommandName().equals("commitTransaction") && reached.complete(true)) {
            woken.join();
          }
        };
    var commit =
        CompletableFuture.runAsync(
            () -> paused.commit(batch(1).document("contested", "old").build()),
            Thread::startVirtualThread);
    reached.join();

    // One call, which gives up long before the server would end the transaction.
    LogWriter next = open().tryLead(LONG_LEASE).orElseThrow();
    next.commit(batch(1).document("contested", "new").build());
    woken.complete(true);

    assertThatThrownBy(commit::join).hasCauseInstanceOf(FencedException.class);
    assertThat(store.document("contested")).contains("new");
  }

  @Test
  void aCommitLandsOnceDespiteConflictsAndLostAnswers() {
    LogWriter writer = store.tryLead(LONG_LEASE).orElseThrow();
    List<String> faults =
        List.of(
            "failCommands: ['insert'], errorCode: 112",
            "failCommands: ['insert'], closeConnection: true",
            "failCommands: ['commitTransaction'], closeConnection: true",
            "failCommands: ['commitTransaction'], writeConcernError: {code: 64, errmsg: 'late'}");
    int sequence = 0;
    for (String fault : faults) {
      fail("{times: 2}", LEADER, fault);
      sequence++;
      writer.commit(batch(sequence).chunk(key(1, "a"), sequence, "{}").build());
    }

    assertThat(store.commitsAfter(0, 9)).map(Commit::sequence).containsExactly(1L, 2L, 3L, 4L);
    assertThat(store.headers(List.of(key(1, "a")), 9)).hasSize(4);
  }

  @Test
  void aFaultOfTheServerFailsACommitAsAnOutage() {
    LogWriter writer = store.tryLead(LONG_LEASE).orElseThrow();
    fail("{times: 1}", LEADER, "failCommands: ['insert'], errorCode: 14031");

    assertThatThrownBy(() -> writer.commit(batch(1).chunk(key(1, "a"), 1, "{}").build()))
        .isInstanceOf(DataAccessException.class);
  }

  @Test
  void aCommitTakesOneCommandForEachCollectionAndWaitsForAMajority() {
    LogWriter writer = store.tryLead(LONG_LEASE).orElseThrow();
    // A term's first commit also records the term.
    writer.commit(batch(1).build());
    List<BsonDocument> sent =
        commandsOf(() ->
            writer.commit(
                batch(2)
                    .chunk(key(1, "a"), 1, "{}")
                    .chunk(key(1, "b"), 2, "{}")
                    .addState(key(2, "a"), 1, "a")
                    .addState(key(2, "b"), 1, "b")
                    .build()));

    assertThat(sent)
        .map(BsonDocument::getFirstKey)
        .containsExactly("update", "insert", "insert", "commitTransaction");
    assertThat(sent.getLast().get("writeConcern"))
        .isEqualTo(BsonDocument.parse("{w: 'majority', j: true}"));
  }

  @Test
  void readsAskForAStateNoOlderThanTheLastCommit() {
    LogWriter writer = store.tryLead(LONG_LEASE).orElseThrow();
    var beforeCommit =
        server.admin(new Document("hello", 1)).get("operationTime", BsonTimestamp.class);
    writer.commit(batch(1).build());
    List<StoreKey> keys = List.of(key(1, "a"));

    List<BsonDocument> concerns =
        commandsOf(
                () -> {
                  store.progress();
                  store.latestVersion();
                  writer.rowStates(keys);
                  store.headers(keys, 1);
                  store.lookups(keys, 1, 1);
                  store.documents("");
                })
            .stream()
            .map(command -> command.getDocument("readConcern"))
            .toList();

    assertThat(concerns)
        .map(concern -> concern.getString("level").getValue())
        .containsExactly("majority", "majority", "majority", "snapshot", "snapshot", "snapshot");
    assertThat(concerns)
        .allSatisfy(concern ->
            assertThat(concern.getTimestamp("afterClusterTime")).isGreaterThan(beforeCommit));
  }

  @Test
  void readsAndCleaningTouchOnlyTheRecordsTheyNeed() {
    LogWriter writer = store.tryLead(LONG_LEASE).orElseThrow();
    var batch = batch(1);
    for (int n = 0; n < 200; n++) {
      StoreKey key = key(1, "k" + n);
      batch.chunk(key, n + 1, "{}").lookup(key, "v", 1, n + 2).addState(key, 1, "e").hold(key, "h");
    }
    writer.commit(batch.build());
    List<StoreKey> keys = List.of(key(1, "k7"), key(1, "k150"));
    database.runCommand(new Document("profile", 2));

    store.chunks(store.headers(keys, 999));
    store.lookups(keys, 1, 9);
    writer.rowStates(keys);
    writer.rowStatesAfter(keys.getLast(), 3);
    writer.heldValues(keys);
    writer.cleaner().raiseHorizon(100);
    writer.cleaner().pruneLookups(3);
    writer.cleaner().bucketsAfter(keys.getLast(), 3);
    writer.cleaner().sweepRowStates(keys.getLast(), Set.of(1), Set.of(2), 3);
    writer.cleaner().deleteOwned(1, 3);

    database.runCommand(new Document("profile", 0));
    List<Document> profile =
        database
            .getCollection("system.profile")
            .find(exists("docsExamined"))
            .into(new ArrayList<>());
    assertThat(profile)
        .hasSizeGreaterThan(10)
        .allSatisfy(operation -> {
          assertThat(operation.getInteger("docsExamined")).as(operation::toJson).isLessThan(10);
          assertThat(operation.getInteger("keysExamined")).as(operation::toJson).isLessThan(10);
        });
  }

  @Test
  void aTransactionStaysSmallHoweverManyLargeValuesItsBatchHas() {
    LogWriter writer = store.tryLead(LONG_LEASE).orElseThrow();
    String value = "v".repeat(1_000_000);
    TestBatch batch = batch(1);
    IntStream.range(0, 24).forEach(n -> batch.document("copy " + n, value));
    var inTransaction = new AtomicLong();
    beforeCommand =
        event -> {
          if (event.getCommand().containsKey("autocommit")) {
            inTransaction.addAndGet(
                new RawBsonDocument(event.getCommand(), new BsonDocumentCodec())
                    .getByteBuffer()
                    .remaining());
          }
        };

    writer.commit(batch.build());

    assertThat(inTransaction.get()).isBetween(10L << 20, 18L << 20);
    assertThat(store.documents("").values().stream().filter(value::equals).count()).isEqualTo(24);
  }

  @Test
  void piecesGoOnceTheirValueIsReplacedOrLongAbandoned() {
    LogWriter writer = store.tryLead(LONG_LEASE).orElseThrow();
    String kept = "k".repeat(2 << 20);
    writer.commit(batch(1).document("kept", kept).document("replaced", kept).build());
    writer.commit(batch(2).document("replaced", "short").build());
    var pieces =
        database.getCollection(Table.PIECES.collection).withWriteConcern(WriteConcern.MAJORITY);
    String underWay = Instant.now().getEpochSecond() + ":1:under-way/0";
    pieces.insertMany(List.of(new Document(ID, "1:1:abandoned/0"), new Document(ID, underWay)));

    writer.cleaner().pruneCommits(1, 9);

    assertThat(pieces.distinct(ID, String.class)).hasSize(2).contains(underWay);
    assertThat(store.document("kept").orElseThrow().equals(kept)).isTrue();
    assertThat(store.document("replaced")).contains("short");
  }

  @Override
  protected void expireLease() {
    changeState(Lease.RECORD, Updates.set("expiresAt", Instant.EPOCH));
  }

  @Test
  void anErrorQuotesNoRowData() {
    LogWriter writer = store.tryLead(LONG_LEASE).orElseThrow();
    writer.commit(batch(1).addState(key(1, "AAAA"), 1, "").build());

    assertThatThrownBy(() -> writer.commit(batch(2).addState(key(1, "AAAA"), 1, "").build()))
        .hasMessageContaining("duplicate key")
        .hasMessageNotContainingAny("AAAA", "41414141")
        .hasNoCause();
  }

  @Test
  void aStoreFromANewerSluiceIsRefused() {
    changeState(Schema.INSTALLATION, Updates.set("format", 999));

    assertThatThrownBy(this::open)
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("999");
  }

  @Test
  void processesThatStartTogetherShareOneStore() {
    database.drop();
    assertThatThrownBy(
            () -> new MongoSetUp(server.settings().build(), database.getName(), 1).open(false))
        .hasMessageContaining("disable_auto_migration");

    var starts =
        Stream.generate(() ->
                CompletableFuture.supplyAsync(
                    () -> open().installationId(), Thread::startVirtualThread))
            .limit(3)
            .toList();

    assertThat(starts.stream().map(CompletableFuture::join).distinct()).hasSize(1);
  }

  @Test
  void deletingWaitsForTheLeaseAndCanBeFinishedAfterAFailure() {
    var setUp = new MongoSetUp(server.settings().build(), database.getName(), 1);
    database.getCollection("other").insertOne(new Document());
    try (LogWriter _ = store.tryLead(LONG_LEASE).orElseThrow()) {
      assertThatThrownBy(() -> setUp.delete(_ -> {})).hasMessageContaining("holds the lease");
    }
    fail("{skip: 2}", "sluice store reads", "failCommands: ['drop'], errorCode: 8");
    assertThatThrownBy(() -> setUp.delete(_ -> {})).isInstanceOf(StoreUnavailableException.class);
    stopFailing();
    assertThatThrownBy(() -> setUp.open(true)).hasMessageContaining("migrate down");

    assertThat(setUp.delete(_ -> {})).contains(store.installationId());

    assertThat(database.listCollectionNames())
        .contains("other")
        .noneMatch(name -> name.startsWith("sluice"));
    assertThat(setUp.delete(_ -> {})).isEmpty();
  }

  @Test
  void aFailedLoginNamesTheSettingButNotThePassword() {
    var nobody = MongoCredential.createCredential("nobody", "admin", "hunter2".toCharArray());

    assertThatThrownBy(
            () -> new MongoSetUp(server.settings().credential(nobody).build(), "any", 1).open(true))
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContainingAll("`storage`", "Authentication failed")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aStandaloneServerIsRefusedWithTheRemedy() {
    try (TestMongo standalone = TestMongo.startStandalone()) {
      assertThatThrownBy(() -> new MongoSetUp(standalone.settings().build(), "any", 1).open(true))
          .isInstanceOf(StoreUnavailableException.class)
          .hasMessageContainingAll("--replSet", "rs.initiate()");
    }
  }

  private List<BsonDocument> commandsOf(Runnable action) {
    List<BsonDocument> sent = new ArrayList<>();
    Thread caller = Thread.currentThread();
    beforeCommand =
        event -> {
          if (Thread.currentThread().equals(caller)) {
            sent.add(event.getCommand().clone());
          }
        };
    action.run();
    beforeCommand = _ -> {};
    return sent;
  }

  private void changeState(String id, Bson update) {
    database
        .getCollection(Table.STATE.collection)
        .withWriteConcern(WriteConcern.MAJORITY)
        .updateOne(Records.named(id), update);
  }

  private void fail(String mode, String application, String fault) {
    server.admin(
        Document.parse(
            "{configureFailPoint: 'failCommand', mode: %s, data: {appName: '%s', %s}}"
                .formatted(mode, application, fault)));
  }

  private void stopFailing() {
    server.admin(Document.parse("{configureFailPoint: 'failCommand', mode: 'off'}"));
  }
}
