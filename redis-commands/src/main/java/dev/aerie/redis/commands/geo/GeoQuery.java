package dev.aerie.redis.commands.geo;

import static dev.aerie.redis.api.Flag.WRITE;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.commands.geo.GeoSearch.Match;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The parsed arguments of a GEOSEARCH, GEOSEARCHSTORE, GEORADIUS or GEORADIUSBYMEMBER. */
final class GeoQuery {
    /** The argument layout of a command: the index of its source key and of its first option. */
    enum Variant {
        AROUND_POINT(1, 6),
        AROUND_MEMBER(1, 5),
        SEARCH(1, 2),
        SEARCH_AND_STORE(2, 3);

        final int sourceIndex;
        final int firstOptionIndex;

        Variant(int sourceIndex, int firstOptionIndex) {
            this.sourceIndex = sourceIndex;
            this.firstOptionIndex = firstOptionIndex;
        }

        boolean isLegacy() {
            return this == AROUND_POINT || this == AROUND_MEMBER;
        }
    }

    private static final Comparator<Match> NEAREST_FIRST =
            Comparator.comparingDouble(Match::meters);
    private static final Comparator<Match> FARTHEST_FIRST = NEAREST_FIRST.reversed();

    private final Call call;
    private final Variant variant;
    private final SortedSetValue sortedSet;

    /** Stays null for a member of a missing key. */
    private @Nullable GeoPoint center;

    private boolean fromMember;
    private boolean fromPoint;
    private @Nullable GeoShape shape;
    private @Nullable Comparator<Match> order;
    private long count;
    private boolean any;
    private boolean withDistance;
    private boolean withHash;
    private boolean withCoordinates;
    private @Nullable Bytes destination;
    private boolean storesDistance;

    GeoQuery(Call call, Variant variant, SortedSetValue sortedSet) {
        this.call = call;
        this.variant = variant;
        this.sortedSet = sortedSet;
        if (variant == Variant.AROUND_POINT) {
            center = GeoPoint.parse(call, 2);
            shape = GeoShape.Circle.parse(call, 4);
        } else if (variant == Variant.AROUND_MEMBER && sortedSet.exists()) {
            center = getMemberPosition(2);
            shape = GeoShape.Circle.parse(call, 3);
        } else if (variant == Variant.SEARCH_AND_STORE) {
            destination = call.arg(1);
        }
        for (int i = variant.firstOptionIndex; i < call.count(); ) {
            i += parseOption(i);
        }
        validateOptions();
    }

    /** Returns the number of arguments that the option has, counting its name. */
    private int parseOption(int i) {
        if (call.is(i, "ASC") || call.is(i, "DESC")) {
            order = call.is(i, "ASC") ? NEAREST_FIRST : FARTHEST_FIRST;
        } else if (call.is(i, "WITHDIST")) {
            withDistance = true;
        } else if (call.is(i, "WITHHASH")) {
            withHash = true;
        } else if (call.is(i, "WITHCOORD")) {
            withCoordinates = true;
        } else if (call.is(i, "ANY")) {
            any = true;
        } else if (call.is(i, "STOREDIST") && variant == Variant.SEARCH_AND_STORE) {
            storesDistance = true;
        } else if (isOption(i, "COUNT", 1)) {
            count = call.asLong(i + 1);
            if (count <= 0) {
                throw Errors.of("COUNT must be > 0");
            }
            return 2;
        } else {
            return variant.isLegacy() ? parseDestination(i) : parseArea(i);
        }
        return 1;
    }

    private int parseDestination(int i) {
        if (!isStoreOption(call, i) || !call.command().has(WRITE)) {
            throw Errors.syntax();
        }
        storesDistance = call.is(i, "STOREDIST");
        destination = call.arg(i + 1);
        return 2;
    }

    /** Whether the argument is a STORE or STOREDIST that a key follows. */
    static boolean isStoreOption(Args args, int i) {
        return i + 1 < args.count() && (args.is(i, "STORE") || args.is(i, "STOREDIST"));
    }

    private int parseArea(int i) {
        if (isOption(i, "BYPOLYGON", 2)
                && !fromMember
                && !fromPoint
                && (shape == null || isPolygon())) {
            GeoPolygon polygon = GeoPolygon.parse(call, i + 1);
            shape = polygon;
            center = polygon.getCentroid();
            return 2 + 2 * polygon.getVertexCount();
        } else if (isPolygon()) {
            throw Errors.syntax();
        }
        if (isOption(i, "FROMMEMBER", 1) && !fromPoint) {
            center = sortedSet.exists() ? getMemberPosition(i + 1) : null;
            fromMember = true;
            return 2;
        } else if (isOption(i, "FROMLONLAT", 2) && !fromMember) {
            center = GeoPoint.parse(call, i + 1);
            fromPoint = true;
            return 3;
        } else if (isOption(i, "BYRADIUS", 2) && !(shape instanceof GeoShape.Box)) {
            shape = GeoShape.Circle.parse(call, i + 1);
            return 3;
        } else if (isOption(i, "BYBOX", 3) && !(shape instanceof GeoShape.Circle)) {
            shape = GeoShape.Box.parse(call, i + 1);
            return 4;
        }
        throw Errors.syntax();
    }

    boolean isPolygon() {
        return shape instanceof GeoPolygon;
    }

    private boolean isOption(int i, String option, int values) {
        return i + values < call.count() && call.is(i, option);
    }

    private GeoPoint getMemberPosition(int memberIndex) {
        double score = sortedSet.score(call.arg(memberIndex));
        if (Double.isNaN(score)) {
            throw Errors.of("could not decode requested zset member");
        }
        return Geohash.decodePoint(score);
    }

    private void validateOptions() {
        if (destination != null && countDetails() > 0) {
            throw Errors.of(
                    (variant.isLegacy() ? "STORE option in GEORADIUS" : "GEOSEARCHSTORE")
                            + " is not compatible with WITHDIST, WITHHASH and WITHCOORD options");
        }
        if (!variant.isLegacy() && !fromMember && !fromPoint && !isPolygon()) {
            throw createExactlyOneError("FROMMEMBER or FROMLONLAT");
        }
        if (!variant.isLegacy() && shape == null) {
            throw createExactlyOneError("BYRADIUS and BYBOX");
        }
        if (any && count == 0) {
            throw Errors.of("the ANY argument requires COUNT argument");
        }
    }

    private CommandException createExactlyOneError(String options) {
        return Errors.of(
                "exactly one of " + options + " can be specified for " + call.arg(0).toLatin1());
    }

    /** Returns the matches, sorted and limited as requested. */
    List<Match> findMatches(Db db) {
        if (center == null || shape == null) {
            return List.of();
        }
        List<Match> matches =
                GeoSearch.findMatches(sortedSet, center, shape, any ? count : Long.MAX_VALUE, db);
        if (order != null || (count > 0 && !any)) {
            matches.sort(Objects.requireNonNullElse(order, NEAREST_FIRST));
        }
        return count > 0 && count < matches.size() ? matches.subList(0, (int) count) : matches;
    }

    @Nullable Bytes destination() {
        return destination;
    }

    double getScoreToStore(Match match) {
        return storesDistance ? getDistance(match) : match.score();
    }

    /** Replies with {@code match} and the details of the WITH options. */
    void replyMatch(Match match, Reply reply, BytesBuilder digits) {
        if (countDetails() > 0) {
            reply.array(1L + countDetails());
        }
        reply.bulk(match.member());
        if (withDistance) {
            reply.bulk(Distances.formatDistance(getDistance(match), digits));
        }
        if (withHash) {
            reply.integer((long) match.score());
        }
        if (withCoordinates) {
            Geohash.decodePoint(match.score()).writeTo(reply);
        }
    }

    private double getDistance(Match match) {
        return match.meters() / Objects.requireNonNull(shape).unit();
    }

    private int countDetails() {
        return (withDistance ? 1 : 0) + (withHash ? 1 : 0) + (withCoordinates ? 1 : 0);
    }
}
