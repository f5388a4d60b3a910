package dev.sluice.sync;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Locale;

/** The protocol's field names, with their bytes ready in both encodings. */
@SuppressWarnings("ImmutableEnumChecker")
enum Field {
  AFTER,
  BUCKET,
  BUCKETS,
  CHECKPOINT,
  CHECKPOINT_COMPLETE,
  CHECKPOINT_DIFF,
  CHECKSUM,
  COUNT,
  DATA,
  DEFAULT,
  ERRORS,
  HAS_MORE,
  IS_DEFAULT,
  LAST_OP_ID,
  MESSAGE,
  NAME,
  NEXT_AFTER,
  OBJECT_ID,
  OBJECT_TYPE,
  OP,
  OP_ID,
  PARTIAL_CHECKPOINT_COMPLETE,
  PRIORITY,
  REMOVED_BUCKETS,
  STREAMS,
  SUB,
  SUBKEY,
  SUBSCRIPTION,
  SUBSCRIPTIONS,
  TOKEN_EXPIRES_IN,
  UPDATED_BUCKETS,
  WRITE_CHECKPOINT,

  /** Stands for the name of an array's element, which has none. */
  ELEMENT;

  /** With the comma that precedes every field but the first. */
  final byte[] json = (",\"" + name().toLowerCase(Locale.ROOT) + "\":").getBytes(US_ASCII);

  final byte[] bson = (name().toLowerCase(Locale.ROOT) + '\0').getBytes(US_ASCII);
}
