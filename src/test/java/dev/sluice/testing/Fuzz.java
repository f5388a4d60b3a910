package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.sun.management.ThreadMXBean;
import dev.sluice.plan.Dice;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Feeds a parser seeded mutations of good inputs. Each must give a result or the parser's own
 * error, without a hang or a huge allocation. {@code -Dsluice.fuzz.times=100} runs longer, and
 * {@code -Dsluice.fuzz.seed=2} runs other inputs.
 */
public final class Fuzz {
  private static final int TIMES = Integer.getInteger("sluice.fuzz.times", 1);
  private static final long SEED = Long.getLong("sluice.fuzz.seed", 1);

  /** Garbage counts too, so this only catches sizes that an input claims, and quadratic work. */
  private static final long MAX_ALLOCATED_BYTES = 200 << 20;

  private static final Duration HANG = Duration.ofMinutes(2);
  private static final int LONG_RUN_CHARS = 30_000;

  private static final Pattern TOKEN = Pattern.compile("(?s)\\w+|.");
  private static final Pattern BYTE = Pattern.compile("(?s).");
  private static final List<String> ODD_TEXT =
      List.of(
          "'",
          "\"",
          "\\",
          "(",
          ")",
          "[",
          "]",
          "{",
          "}",
          ",",
          ".",
          "-",
          ":",
          "$",
          "%",
          "*",
          "&",
          "!",
          "#",
          "/*",
          "--",
          "\n",
          "\r",
          "\t",
          " ",
          "\0",
          "\ufeff",
          "\u2028",
          "é",
          "İ",
          "😀",
          "\\ud800",
          "\\u0000",
          "null",
          "0",
          "-1",
          "2147483648",
          "9223372036854775808",
          "1e999999999",
          "1e-999999999",
          "0x1",
          "NaN",
          "9".repeat(400));
  private static final List<String> ODD_BYTES =
      Stream.of(
              "00",
              "01",
              "7f",
              "80",
              "ff",
              "09",
              "0a",
              "5c",
              "7fff",
              "ffff",
              "7ffffff0",
              "f0ffff7f",
              "80000000",
              "fffffffe",
              "f0ffffff07",
              "ffffffffffffffffff01")
          .map(hex -> new String(HexFormat.of().parseHex(hex), ISO_8859_1))
          .toList();

  private final List<List<String>> samples;
  private final List<String> oddities;
  private final Dice dice = new Dice(SEED);

  private Fuzz(Stream<String> samples, Pattern piece, List<String> oddities) {
    this.samples =
        samples
            .map(sample -> piece.matcher(sample).results().map(MatchResult::group).toList())
            .filter(pieces -> !pieces.isEmpty())
            .toList();
    this.oddities = oddities;
  }

  /** Mutates whole words and signs. */
  public static void text(
      List<String> samples,
      int runs,
      Class<? extends Exception> ownError,
      Consumer<String> parser) {
    new Fuzz(samples.stream(), TOKEN, ODD_TEXT).run(runs, ownError, parser, text -> text);
  }

  public static void bytes(
      List<byte[]> samples,
      int runs,
      Class<? extends Exception> ownError,
      Consumer<byte[]> parser) {
    new Fuzz(samples.stream().map(sample -> new String(sample, ISO_8859_1)), BYTE, ODD_BYTES)
        .run(
            runs,
            ownError,
            input -> parser.accept(input.getBytes(ISO_8859_1)),
            input -> HexFormat.of().formatHex(input.getBytes(ISO_8859_1)));
  }

  private void run(
      int runs,
      Class<? extends Exception> ownError,
      Consumer<String> parser,
      UnaryOperator<String> shown) {
    var current = new AtomicReference<>("");
    var faults = new TreeMap<String, String>();
    var accepted = new AtomicInteger();
    for (int round = 0; round < TIMES; round++) {
      assertTimeoutPreemptively(
          HANG,
          () -> {
            for (int run = 0; run < runs; run++) {
              current.set(mutant());
              Throwable thrown = attempt(parser, current.get());
              if (thrown == null) {
                accepted.incrementAndGet();
              } else if (!ownError.isInstance(thrown) || thrown.getMessage() == null) {
                faults.merge(
                    describe(thrown),
                    shown.apply(current.get()),
                    (one, other) -> one.length() <= other.length() ? one : other);
              }
            }
          },
          () -> "Hangs on " + shown.apply(current.get()));
    }
    assertThat(faults)
        .withFailMessage(() ->
            faults.entrySet().stream()
                .map(fault -> "%s on %.1000s".formatted(fault.getKey(), fault.getValue()))
                .collect(joining("\n")))
        .isEmpty();
    assertThat(accepted).as("Inputs that were accepted").hasValueBetween(1, runs * TIMES - 1);
  }

  private static Throwable attempt(Consumer<String> parser, String input) {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    Throwable thrown = catchThrowable(() -> parser.accept(input));
    return threads.getCurrentThreadAllocatedBytes() - before > MAX_ALLOCATED_BYTES
        ? new AssertionError("A huge allocation")
        : thrown;
  }

  private static String describe(Throwable thrown) {
    return thrown.getClass().getSimpleName()
        + " at "
        + Stream.of(thrown.getStackTrace())
            .filter(frame -> frame.getClassName().startsWith("dev.sluice"))
            .limit(2)
            .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
            .toList();
  }

  private String mutant() {
    var pieces = new ArrayList<>(dice.pick(samples));
    do {
      int from = dice.below(pieces.size() + 1);
      List<String> part =
          pieces.subList(from, Math.min(pieces.size(), from + dice.below(dice.oneIn(4) ? 9 : 2)));
      switch (dice.below(9)) {
        case 0 -> pieces.subList(from, dice.oneIn(2) ? pieces.size() : from + part.size()).clear();
        case 1 -> {
          String text = String.join("", part);
          replace(
              part,
              List.of(
                  text.repeat(
                      dice.oneIn(30) ? Math.max(2, LONG_RUN_CHARS / (1 + text.length())) : 2)));
        }
        case 2 -> replace(part, List.of(dice.pick(oddities)));
        case 3 -> {
          // Keeps the length, on which a binary format depends.
          String oddity = dice.pick(oddities);
          replace(
              pieces.subList(from, Math.min(pieces.size(), from + oddity.length())),
              List.of(oddity));
        }
        case 4, 5 -> part.replaceAll(_ -> dice.pick(dice.pick(samples)));
        case 6 ->
            part.replaceAll(piece ->
                piece.length() == 1
                    ? String.valueOf((char) (piece.charAt(0) ^ (1 << dice.below(8))))
                    : piece.toUpperCase(Locale.ROOT));
        default -> {
          List<String> other = dice.pick(samples);
          int start = dice.below(other.size());
          replace(part, other.subList(start, Math.min(other.size(), start + 1 + dice.below(12))));
        }
      }
    } while (dice.oneIn(2));
    return String.join("", pieces);
  }

  private static void replace(List<String> part, List<String> replacement) {
    part.clear();
    part.addAll(replacement);
  }
}
