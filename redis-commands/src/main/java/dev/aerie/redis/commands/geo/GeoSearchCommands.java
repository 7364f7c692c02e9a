package dev.aerie.redis.commands.geo;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.OW;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.geo.GeoFamily.declareCommand;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeyFinder;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.KeySpec;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.EffectArguments;
import dev.aerie.redis.commands.common.KeyFlags;
import dev.aerie.redis.commands.common.StoreResults;
import dev.aerie.redis.commands.geo.GeoQuery.Variant;
import dev.aerie.redis.commands.geo.GeoSearch.Match;
import java.util.List;

/** GEOSEARCH, GEOSEARCHSTORE and the GEORADIUS family. */
final class GeoSearchCommands {
    private static final KeyEvent RADIUS_STORED = KeyEvent.sortedSet("georadiusstore");
    private static final KeyEvent SEARCH_STORED = KeyEvent.sortedSet("geosearchstore");

    private static final String UNIT = " (M|KM|FT|MI)";
    private static final String POINT = " longitude:double latitude:double";
    private static final String RADIUS = " radius:double" + UNIT;
    private static final String DETAILS = " [WITHCOORD] [WITHDIST] [WITHHASH]";
    private static final String ORDER = " [ASC|DESC]";
    private static final String COUNT = " [(COUNT count:integer) [ANY]]";
    private static final String SELECTION = ORDER + COUNT;
    private static final String AREA =
            " [FROMMEMBER member|FROMLONLAT"
                    + POINT
                    + "] (BYRADIUS"
                    + RADIUS
                    + "|BYBOX width:double height:double"
                    + UNIT
                    + "|BYPOLYGON num-vertices:integer (longitude:double latitude:double)...)";
    private static final String AROUND_POINT = "key" + POINT + RADIUS + DETAILS + COUNT + ORDER;
    private static final String AROUND_MEMBER = "key member" + RADIUS + DETAILS + COUNT + ORDER;
    private static final int MEMBERS_PER_ZADD = 1_024;
    private static final String STORE = " [STORE key|STOREDIST key]";

    private final BytesBuilder digits = new BytesBuilder();

    void install(Registrar registrar) {
        registrar.add(
                declareSearch("geosearch", -7, "6.2.0")
                        .summary("Returns the members inside a circle, a box or a polygon.")
                        .syntax("key" + AREA + SELECTION + DETAILS)
                        .flags(READONLY)
                        .key(1, RO, ACCESS)
                        .handler(createHandler(Variant.SEARCH)),
                declareSearch("geosearchstore", -8, "6.2.0")
                        .summary(
                                "Stores the members inside a circle, a box or a polygon in a destination key.")
                        .syntax("destination:key source:key" + AREA + SELECTION + " [STOREDIST]")
                        .flags(WRITE, DENYOOM)
                        .key(1, OW, UPDATE)
                        .key(2, RO, ACCESS)
                        .handler(createHandler(Variant.SEARCH_AND_STORE)),
                declareRadius("georadius", Variant.AROUND_POINT)
                        .summary("Returns or stores the members within a radius of a point.")
                        .syntax(AROUND_POINT + STORE)
                        .handler(createHandler(Variant.AROUND_POINT)),
                declareReadOnlyRadius("georadius_ro", Variant.AROUND_POINT)
                        .summary("Returns the members within a radius of a point.")
                        .syntax(AROUND_POINT)
                        .handler(createHandler(Variant.AROUND_POINT)),
                declareRadius("georadiusbymember", Variant.AROUND_MEMBER)
                        .summary("Returns or stores the members within a radius of a member.")
                        .syntax(AROUND_MEMBER + STORE)
                        .handler(createHandler(Variant.AROUND_MEMBER)),
                declareReadOnlyRadius("georadiusbymember_ro", Variant.AROUND_MEMBER)
                        .summary("Returns the members within a radius of a member.")
                        .syntax(AROUND_MEMBER)
                        .handler(createHandler(Variant.AROUND_MEMBER)));
    }

    private static CommandBuilder declareSearch(String name, int arity, String since) {
        return declareCommand(name, arity, since)
                .complexity(
                        "O(log N + M) for M of N members in the geohash cells that cover the area");
    }

    private static CommandBuilder declareReadOnlyRadius(String name, Variant variant) {
        return declareSearch(name, -variant.firstOptionIndex, "3.2.10")
                .deprecated("6.2.0", "`GEOSEARCH` with `BYRADIUS`")
                .flags(READONLY)
                .key(1, RO, ACCESS);
    }

    private static CommandBuilder declareRadius(String name, Variant variant) {
        return declareSearch(name, -variant.firstOptionIndex, "3.2.0")
                .deprecated("6.2.0", "`GEOSEARCH` or `GEOSEARCHSTORE` with `BYRADIUS`")
                .flags(WRITE, DENYOOM)
                .key(1, RO, ACCESS)
                .keys(createDestinationSpec("STORE", variant))
                .keys(createDestinationSpec("STOREDIST", variant))
                .keyFinder((args, found) -> findKeys(args, found, variant));
    }

    private static KeySpec createDestinationSpec(String keyword, Variant variant) {
        return KeySpec.of(
                new KeySpec.AfterKeyword(keyword, variant.firstOptionIndex),
                new KeySpec.Range(0, 1, 0),
                OW,
                UPDATE,
                KeyFlag.INCOMPLETE);
    }

    /** Reports the last STORE destination, which is written. The key specs find only the first. */
    private static boolean findKeys(Args args, KeyFinder.Found found, Variant variant) {
        found.key(1, KeyFlags.READS);
        int destinationIndex = 0;
        for (int i = variant.firstOptionIndex; i < args.count(); i++) {
            if (GeoQuery.isStoreOption(args, i)) {
                destinationIndex = ++i;
            }
        }
        if (destinationIndex > 0) {
            found.key(destinationIndex, KeyFlags.OVERWRITES);
        }
        return true;
    }

    private Handler createHandler(Variant variant) {
        return (call, db, reply) -> search(call, db, reply, variant);
    }

    private void search(Call call, Db db, Reply reply, Variant variant) {
        GeoQuery query;
        List<Match> matches;
        try (var sortedSet = db.forRead(call.arg(variant.sourceIndex), Type.SORTED_SET)) {
            query = new GeoQuery(call, variant, sortedSet);
            matches = query.findMatches(db);
        }
        Bytes destination = query.destination();
        if (destination == null) {
            reply.array(matches.size());
            for (Match match : matches) {
                query.replyMatch(match, reply, digits);
            }
            return;
        }
        try (var result = db.scratch(Type.SORTED_SET)) {
            for (Match match : matches) {
                result.put(match.member(), query.getScoreToStore(match));
            }
            if (query.isPolygon()) {
                propagateAsZadd(query, matches, destination, call, db);
            }
            StoreResults.store(
                    db, result, destination, variant.isLegacy() ? RADIUS_STORED : SEARCH_STORED);
        }
        reply.integer(matches.size());
    }

    /** Propagates the result of a polygon search, since Redis lacks BYPOLYGON. */
    private void propagateAsZadd(
            GeoQuery query, List<Match> matches, Bytes destination, Call call, Db db) {
        try (var oldValue = db.forOverwrite(destination, Type.ANY)) {
            if (oldValue.exists()) {
                call.propagateDeletion(destination);
            }
        }
        for (int first = 0; first < matches.size(); first += MEMBERS_PER_ZADD) {
            Effect zadd = call.propagate("ZADD").add(destination);
            for (Match match :
                    matches.subList(first, Math.min(first + MEMBERS_PER_ZADD, matches.size()))) {
                zadd.add(digits.clear().appendDouble(query.getScoreToStore(match)));
                zadd.add(EffectArguments.reference(match.member()));
            }
        }
    }
}
