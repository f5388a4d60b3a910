package dev.sluice.sql;

import dev.sluice.sql.Value.Text;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;

/** Builds {@link Json} from Jackson's tokens. */
final class JsonReader {
  private static final int MAX_NESTING = 500;
  private static final int MAX_NUMBER_LENGTH = 1000;
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(TokenStreamFactory.Feature.CHARSET_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_NESTING)
                  .maxNumberLength(MAX_NUMBER_LENGTH)
                  .build())
          .build();

  private JsonReader() {}

  static Json read(Text text) {
    try (JsonParser parser =
        FACTORY.createParser(
            ObjectReadContext.empty(), text.utf8(), text.offset(), text.length())) {
      Json document = read(parser, parser.nextToken());
      if (parser.nextToken() != null) {
        throw malformed();
      }
      return document;
    } catch (StreamConstraintsException e) {
      throw new EvaluationException(
          "JSON is nested more than " + MAX_NESTING + " deep, or has an overlong number or name.");
    } catch (JacksonException e) {
      // Jackson's message quotes the text, which may be row data.
      throw malformed();
    }
  }

  private static Json read(JsonParser parser, @Nullable JsonToken token) {
    if (token == null) {
      throw malformed();
    }
    return switch (token) {
      case START_OBJECT -> readMembers(parser);
      case START_ARRAY -> readItems(parser);
      case VALUE_STRING -> new Json.Scalar(Text.of(parser.getString()));
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
          new Json.Scalar(
              Casts.parseNumber(parser.getString(), token == JsonToken.VALUE_NUMBER_INT));
      case VALUE_TRUE, VALUE_FALSE -> new Json.Bool(token == JsonToken.VALUE_TRUE);
      case VALUE_NULL -> new Json.Scalar(Value.NULL);
      default -> throw malformed();
    };
  }

  private static Json readMembers(JsonParser parser) {
    var names = new ArrayList<String>();
    var values = new ArrayList<Json>();
    while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
      names.add(parser.currentName());
      values.add(read(parser, parser.nextToken()));
    }
    return new Json.Members(names, values);
  }

  private static Json readItems(JsonParser parser) {
    var items = new ArrayList<Json>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      items.add(read(parser, parser.currentToken()));
    }
    return new Json.Array(items);
  }

  private static EvaluationException malformed() {
    return new EvaluationException("A value that should be JSON is malformed.");
  }
}
