package dev.sluice.sql;

import dev.sluice.sql.Value.Text;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.locationtech.jts.geom.CoordinateSequence;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryCollection;
import org.locationtech.jts.geom.LineString;
import org.locationtech.jts.geom.MultiPoint;
import org.locationtech.jts.geom.Point;
import org.locationtech.jts.geom.Polygon;
import org.locationtech.jts.io.ParseException;
import org.locationtech.jts.io.WKBReader;

/**
 * Functions of WKB and EWKB. JTS reads it. Its writers round numbers and space them differently
 * from the text that clients already hold, so the output is written here.
 */
final class GeometryFunctions {
  private static final int MAX_NESTING = 100;

  private GeometryFunctions() {}

  static Value apply(Operator function, Value wkb) {
    if (Casts.isNumber(wkb)) {
      return Value.NULL;
    }
    Geometry geometry = read(wkb);
    return switch (function) {
      case ST_ASTEXT -> Text.of(wkt(geometry));
      case ST_ASGEOJSON -> geoJson(geometry).toText();
      default ->
          geometry instanceof Point point && !point.isEmpty()
              ? Casts.of(function == Operator.ST_X ? point.getX() : point.getY())
              : Value.NULL;
    };
  }

  private static Geometry read(Value wkb) {
    try {
      byte[] bytes =
          wkb instanceof Text hex ? HexFormat.of().parseHex(hex.toString()) : Casts.toBytes(wkb);
      Geometry geometry = new WKBReader().read(bytes);
      checkNesting(geometry, 1);
      return geometry;
    } catch (ParseException | IllegalArgumentException e) {
      throw new EvaluationException("A geometry is neither WKB nor EWKB.");
    } catch (StackOverflowError e) {
      // The reader recurses once for each level and offers no limit.
      throw nestedTooDeeply();
    }
  }

  private static void checkNesting(Geometry geometry, int depth) {
    if (depth > MAX_NESTING) {
      throw nestedTooDeeply();
    }
    for (Geometry part : parts(geometry)) {
      checkNesting(part, depth + 1);
    }
  }

  private static EvaluationException nestedTooDeeply() {
    return new EvaluationException("A geometry is nested more than " + MAX_NESTING + " deep.");
  }

  /** The members of a collection or the rings of a polygon. */
  private static List<Geometry> parts(Geometry geometry) {
    var parts = new ArrayList<Geometry>();
    if (geometry instanceof Polygon polygon && !polygon.isEmpty()) {
      parts.add(polygon.getExteriorRing());
      for (int i = 0; i < polygon.getNumInteriorRing(); i++) {
        parts.add(polygon.getInteriorRingN(i));
      }
    } else if (geometry instanceof GeometryCollection) {
      for (int i = 0; i < geometry.getNumGeometries(); i++) {
        parts.add(geometry.getGeometryN(i));
      }
    }
    return parts;
  }

  /** The positions of a point or a line. Other geometries have theirs in their parts. */
  private static CoordinateSequence positions(Geometry geometry) {
    if (geometry instanceof Point point) {
      return point.getCoordinateSequence();
    }
    return geometry instanceof LineString line
        ? line.getCoordinateSequence()
        : geometry.getFactory().getCoordinateSequenceFactory().create(0, 2);
  }

  private static boolean isMixed(Geometry geometry) {
    return geometry.getGeometryType().equals(Geometry.TYPENAME_GEOMETRYCOLLECTION);
  }

  private static String wkt(Geometry geometry) {
    String type = geometry.getGeometryType().toUpperCase(Locale.ROOT);
    if (geometry.isEmpty()) {
      return type + " EMPTY";
    }
    String extra = extraDimensions(geometry);
    return type + (extra.isEmpty() ? "" : " " + extra + " ") + "(" + wktContent(geometry) + ")";
  }

  private static String extraDimensions(Geometry geometry) {
    for (Geometry part : parts(geometry)) {
      if (!part.isEmpty()) {
        return extraDimensions(part);
      }
    }
    CoordinateSequence positions = positions(geometry);
    return (positions.hasZ() ? "Z" : "") + (positions.hasM() ? "M" : "");
  }

  private static String wktContent(Geometry geometry) {
    var content = new StringJoiner(",");
    CoordinateSequence positions = positions(geometry);
    for (int i = 0; i < positions.size(); i++) {
      var position = new StringJoiner(" ");
      for (int axis = 0; axis < positions.getDimension(); axis++) {
        position.add(RealText.of(positions.getOrdinate(i, axis)));
      }
      content.add(position.toString());
    }
    for (Geometry part : parts(geometry)) {
      if (isMixed(geometry)) {
        content.add(wkt(part));
      } else if (part.isEmpty()) {
        content.add("EMPTY");
      } else {
        content.add(
            geometry instanceof MultiPoint ? wktContent(part) : "(" + wktContent(part) + ")");
      }
    }
    return content.toString();
  }

  private static Json geoJson(Geometry geometry) {
    return new Json.Members(
        List.of("type", isMixed(geometry) ? "geometries" : "coordinates"),
        List.of(new Json.Scalar(Text.of(geometry.getGeometryType())), geoJsonContent(geometry)));
  }

  private static Json geoJsonContent(Geometry geometry) {
    var content = new ArrayList<Json>();
    CoordinateSequence positions = positions(geometry);
    for (int i = 0; i < positions.size(); i++) {
      var position = new ArrayList<Json>();
      for (int axis = 0; axis < (positions.hasZ() ? 3 : 2); axis++) {
        position.add(new Json.Scalar(new Value.Real(positions.getOrdinate(i, axis))));
      }
      content.add(new Json.Array(position));
    }
    for (Geometry part : parts(geometry)) {
      content.add(isMixed(geometry) ? geoJson(part) : geoJsonContent(part));
    }
    return geometry instanceof Point && !content.isEmpty()
        ? content.getFirst()
        : new Json.Array(content);
  }
}
