package dev.sluice.plan;

import dev.sluice.sql.Span;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.resolver.CoreScalarResolver;
import org.snakeyaml.engine.v2.resolver.ScalarResolver;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Parses a YAML file into nodes that know where they stand in it. */
final class YamlDocument {
  static final int MAX_CHARS = 4 << 20;
  private static final int MAX_DEPTH = 32;

  private final String text;
  private final Diagnostics diagnostics;
  private final Budget budget;

  /** The parser counts in code points. These are the ones that take two chars. */
  private final int[] wideCodePoints;

  private Span lastRead = new Span(0, 0);

  /** YAML 1.2 has no {@code <<} key, and the library would expand it with no limit. */
  private static final class SchemaWithoutMerges extends CoreSchema {
    @Override
    public ScalarResolver getScalarResolver() {
      return new CoreScalarResolver(false);
    }
  }

  YamlDocument(String text, Diagnostics diagnostics, Budget budget) {
    this.text = text;
    this.diagnostics = diagnostics;
    this.budget = budget;
    IntStream.Builder wide = IntStream.builder();
    for (int at = 0, index = 0; at < text.length(); at++, index++) {
      if (Character.isSupplementaryCodePoint(text.codePointAt(at))) {
        wide.add(index);
        at++;
      }
    }
    wideCodePoints = wide.build().toArray();
  }

  /** Returns null after reporting why the file cannot be read. */
  @Nullable YamlNode root() {
    try {
      Optional<Node> root = compose();
      if (root.isPresent()) {
        return new YamlNode(root.get(), "The sync config", this);
      }
      diagnostics.error(lastRead, "The sync config is empty. Start with `config` and `streams`.");
    } catch (MarkedYamlEngineException e) {
      int at = offsetOf(e.getProblemMark());
      diagnostics.error(new Span(at, at), explain(e));
    } catch (ReaderException e) {
      int at = Math.max(0, text.indexOf(e.getCodePoint()));
      diagnostics.error(
          new Span(at, at + 1),
          "YAML cannot hold the character U+%04X. Save the file as UTF-8 text."
              .formatted(e.getCodePoint()));
    } catch (YamlEngineException e) {
      diagnostics.error(lastRead, "Invalid YAML: " + e.getMessage());
    } catch (NumberFormatException e) {
      diagnostics.error(
          new Span(lastRead.end(), lastRead.end()),
          "Invalid YAML: a backslash escape after this point names no character.");
    }
    return null;
  }

  private String explain(MarkedYamlEngineException e) {
    String context = "";
    if (e.getContext() != null && !e.getContext().isEmpty() && e.getContextMark().isPresent()) {
      int at = offsetOf(e.getContextMark());
      context =
          " %s from line %d"
              .formatted(e.getContext(), diagnostics.positionOf(new Span(at, at)).line());
    }
    return "Invalid YAML: %s%s. Check the indentation, and put SQL that holds `: ` or ` #` in a `|` block."
        .formatted(e.getProblem().strip(), context);
  }

  private Optional<Node> compose() {
    LoadSettings settings =
        LoadSettings.builder()
            .setSchema(new SchemaWithoutMerges())
            .setCodePointLimit(Integer.MAX_VALUE)
            .setMaxAliasesForCollections(Integer.MAX_VALUE)
            // With a smaller buffer, the time for a long scalar grows with its length squared.
            .setBufferSize(text.length() + 2)
            .build();
    String yaml =
        text.contains("\t") ? YamlTabs.asSpaces(this, spaced -> parser(spaced, settings)) : text;
    return new Composer(settings, parser(yaml, settings)).getSingleNode();
  }

  private Parser parser(String yaml, LoadSettings settings) {
    return new ParserImpl(settings, new StreamReader(settings, yaml)) {
      private int depth;

      @Override
      public Event next() {
        Event event = super.next();
        lastRead = new Span(offsetOf(event.getStartMark()), offsetOf(event.getEndMark()));
        if (event instanceof ScalarEvent scalar
            && scalar.getTag().equals(Optional.of(Tag.MERGE.getValue()))) {
          throw new YamlEngineException("merge keys are not part of YAML 1.2.");
        }
        depth -= event instanceof CollectionEndEvent ? 1 : 0;
        if (event instanceof CollectionStartEvent && ++depth > MAX_DEPTH) {
          throw new YamlEngineException(
              "it is nested more deeply than the limit of " + MAX_DEPTH + " levels.");
        }
        return event;
      }
    };
  }

  int offsetOf(Optional<Mark> mark) {
    int index = mark.map(Mark::getIndex).orElse(0);
    int found = Arrays.binarySearch(wideCodePoints, index);
    return Math.min(text.length(), index + (found >= 0 ? found : -found - 1));
  }

  String text() {
    return text;
  }

  Diagnostics diagnostics() {
    return diagnostics;
  }

  Budget budget() {
    return budget;
  }
}
