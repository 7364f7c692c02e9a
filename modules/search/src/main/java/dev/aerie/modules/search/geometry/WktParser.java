package dev.aerie.modules.search.geometry;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import java.util.ArrayList;
import java.util.List;
import org.locationtech.jts.geom.Coordinate;

/** Reads two-dimensional WKT points and polygons. Keywords are case-insensitive. */
final class WktParser {
    static final int MAX_POINTS = 65_536;

    /** Products of larger coordinates would overflow in the predicates. */
    private static final double MAX_COORDINATE = 1e100;

    private final Bytes text;
    private int position;
    private int pointCount;

    WktParser(Bytes text) {
        this.text = text;
    }

    boolean acceptKeyword(String keyword) {
        Bytes token = peekToken();
        boolean isMatch = token.is(keyword);
        if (isMatch) {
            position += token.length();
        }
        return isMatch;
    }

    /** Parses the text after the keyword {@code POINT}. */
    Coordinate parsePoint() {
        expect("(");
        Coordinate point = parseCoordinate();
        expectEnd();
        return point;
    }

    /** Returns the closed rings of a polygon, starting with the outer one. */
    List<List<Coordinate>> parsePolygon() {
        if (!acceptKeyword("POLYGON")) {
            throw new InvalidShapeException("Should start with 'POLYGON' or 'POINT'");
        }
        expect("(");
        var rings = new ArrayList<List<Coordinate>>();
        do {
            rings.add(parseRing());
        } while (acceptKeyword(",") || peekToken().is("("));
        expectEnd();
        return rings;
    }

    private List<Coordinate> parseRing() {
        expect("(");
        var ring = new ArrayList<Coordinate>();
        while (!acceptKeyword(")")) {
            if (!ring.isEmpty()) {
                expect(",");
            }
            ring.add(parseCoordinate());
        }
        if (!ring.isEmpty() && !ring.getFirst().equals2D(ring.getLast())) {
            ring.add(ring.getFirst());
        }
        if (ring.size() < 4) {
            throw new InvalidShapeException("invalid geometry: Geometry has too few points");
        }
        return ring;
    }

    private Coordinate parseCoordinate() {
        if (++pointCount > MAX_POINTS) {
            throw new InvalidShapeException("Geometry has more than " + MAX_POINTS + " points");
        }
        return new Coordinate(parseNumber(), parseNumber());
    }

    private double parseNumber() {
        Bytes token = peekToken();
        double number = Doubles.parse(token);
        if (!(Math.abs(number) <= MAX_COORDINATE)) {
            throw createError("a coordinate");
        }
        position += token.length();
        return number;
    }

    private void expect(String token) {
        if (!acceptKeyword(token)) {
            throw createError("'" + token + "'");
        }
    }

    private void expectEnd() {
        expect(")");
        if (!peekToken().isEmpty()) {
            throw createError("the end of the text");
        }
    }

    /** Skips whitespace, and returns the delimiter or word that follows. */
    private Bytes peekToken() {
        while (position < text.length() && Character.isWhitespace(text.byteAt(position))) {
            position++;
        }
        int end = position;
        while (end < text.length()
                && "(),".indexOf(text.byteAt(end)) < 0
                && !Character.isWhitespace(text.byteAt(end))) {
            end++;
        }
        return text.slice(position, Math.min(Math.max(end, position + 1), text.length()));
    }

    private InvalidShapeException createError(String expected) {
        return new InvalidShapeException(
                "Expected %s at '%.32s'".formatted(expected, peekToken().toLatin1()));
    }
}
