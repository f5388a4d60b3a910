package dev.sluice.store.mongo;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.exists;
import static com.mongodb.client.model.Filters.expr;
import static com.mongodb.client.model.Filters.lte;
import static com.mongodb.client.model.Filters.ne;
import static dev.sluice.store.mongo.Records.ID;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.mongodb.MongoException;
import com.mongodb.ReadConcern;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.FindOneAndUpdateOptions;
import com.mongodb.client.model.ReturnDocument;
import com.mongodb.client.model.Updates;
import dev.sluice.store.LeaderReport;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The right to write, timed by the database's clock. */
final class Lease {
  static final String RECORD = "lease";

  /** Raised in the lease, then copied to the progress record for every commit to check. */
  static final String TOKEN = "token";

  private static final Logger LOG = LoggerFactory.getLogger(Lease.class);

  /** Absent while the lease is free. */
  private static final String EXPIRES_AT = "expiresAt";

  /** In the progress record, the session in which the holder of its token commits. */
  private static final String SESSION = "session";

  private static final String REPORT = "report";

  /** How long a former leader's last commit is given to finish. */
  private static final Duration PATIENCE = Duration.ofMillis(500);

  private static final int FENCE_ATTEMPTS = 4;
  private static final int TIME_LIMIT_EXCEEDED = 50;

  /** An absent field sorts before every date. */
  private static final Document AVAILABLE =
      new Document("$lte", List.of("$" + EXPIRES_AT, "$$NOW"));

  private final Database database;

  /**
   * Waits for no other member, which commits keep busy: a lost write only moves the lease's end.
   */
  private final MongoCollection<BsonDocument> onPrimary;

  Lease(Database database) {
    this.database = database;
    onPrimary =
        database
            .table(Table.STATE)
            .withWriteConcern(WriteConcern.W1)
            .withReadConcern(ReadConcern.LOCAL);
  }

  /** Returns a new token, or empty if the lease is held. It can commit after {@link #fence}. */
  Optional<Long> take(Duration duration, long ownToken) {
    Bson nextToken =
        Updates.set(
            TOKEN,
            new Document(
                "$max",
                List.of(
                    new Document("$add", List.of("$" + TOKEN, 1L)),
                    new Document("$toLong", "$$NOW"))));
    return Optional.ofNullable(
            database
                .table(Table.STATE)
                .findOneAndUpdate(
                    and(eq(ID, RECORD), ne(TOKEN, ownToken), expr(AVAILABLE)),
                    List.of(nextToken, endAfter(duration)),
                    new FindOneAndUpdateOptions().returnDocument(ReturnDocument.AFTER)))
        .map(lease -> Records.number(lease, TOKEN));
  }

  /**
   * Makes this the only token that can commit. False if a later one has come first.
   *
   * <p>The open transaction of a paused leader would hold this up until the server ends it, after a
   * minute. Killing its session ends it at once, and needs no privilege for the same user.
   */
  boolean fence(long token, BsonDocument sessionId) {
    Bson notLater = and(eq(ID, Records.PROGRESS), lte(TOKEN, token));
    Bson claim = Updates.combine(Updates.set(TOKEN, token), Updates.set(SESSION, sessionId));
    return database.call(session -> {
      for (int attempt = 1; ; attempt++) {
        var briefly =
            new FindOneAndUpdateOptions().maxTime(PATIENCE.toMillis() * attempt, MILLISECONDS);
        try {
          return database.table(Table.COMMITS).findOneAndUpdate(session, notLater, claim, briefly)
              != null;
        } catch (MongoException e) {
          if (e.getCode() != TIME_LIMIT_EXCEEDED || attempt == FENCE_ATTEMPTS) {
            throw e;
          }
          killPredecessor(token);
        }
      }
    });
  }

  private void killPredecessor(long token) {
    BsonDocument progress = database.fixedRecord(Table.COMMITS, Records.PROGRESS);
    if (Records.number(progress, TOKEN) < token && progress.containsKey(SESSION)) {
      LOG.warn("Ending the storage session of a former leader that is stuck in a write.");
      kill(progress.getDocument(SESSION));
    }
  }

  void kill(BsonDocument sessionId) {
    database.adminCommand(new BsonDocument("killSessions", new BsonArray(List.of(sessionId))));
  }

  boolean isTakenFrom(long token) {
    return Records.number(database.fixedRecord(Table.STATE, RECORD), TOKEN) != token;
  }

  boolean renew(long token, Duration duration) {
    return update(token, List.of(endAfter(duration)));
  }

  boolean renew(long token, Duration duration, String report) {
    return update(
        token, List.of(endAfter(duration), Updates.set(REPORT, new Document("$literal", report))));
  }

  private boolean update(long token, List<Bson> pipeline) {
    return onPrimary.updateOne(heldWith(token), pipeline).getMatchedCount() == 1;
  }

  LeaderReport report() {
    Bson fields = new Document(REPORT, 1).append("available", AVAILABLE);
    BsonDocument lease = requireNonNull(onPrimary.find(eq(ID, RECORD)).projection(fields).first());
    return new LeaderReport(
        lease.getString(REPORT, new BsonString("")).getValue(),
        !lease.getBoolean("available").getValue());
  }

  void release(long token) {
    onPrimary.updateOne(heldWith(token), Updates.unset(EXPIRES_AT));
  }

  private static Bson heldWith(long token) {
    return and(eq(ID, RECORD), eq(TOKEN, token), exists(EXPIRES_AT));
  }

  private static Bson endAfter(Duration duration) {
    return Updates.set(EXPIRES_AT, new Document("$add", List.of("$$NOW", duration.toMillis())));
  }
}
