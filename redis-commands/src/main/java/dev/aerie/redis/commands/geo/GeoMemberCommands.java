package dev.aerie.redis.commands.geo;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.geo.GeoFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.Type;
import org.agrona.collections.LongArrayList;

/** GEOADD, GEODIST, GEOPOS and GEOHASH. */
final class GeoMemberCommands {
    private static final int ARGUMENTS_PER_MEMBER = 3;

    private final LongArrayList scores = new LongArrayList();
    private final BytesBuilder text = new BytesBuilder();

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("geoadd", -5, "3.2.0")
                        .summary(
                                "Adds members with a longitude and latitude to a geospatial index, or updates them.")
                        .syntax("key [NX|XX] [CH] (longitude:double latitude:double member)...")
                        .complexity("O(log N) for each member added to N")
                        .flags(WRITE, DENYOOM)
                        .key(1, RW, UPDATE)
                        .members(4, ARGUMENTS_PER_MEMBER)
                        .notifies(KeyEvent.sortedSet("zadd"))
                        .handler(this::geoadd),
                declareReadCommand("geodist", -4)
                        .summary("Returns the great-circle distance between two members.")
                        .syntax("key member1 member2 [M|KM|FT|MI]")
                        .complexity("O(1)")
                        .handler(this::geodist),
                declareReadCommand("geopos", -2)
                        .summary("Returns the coordinates of members.")
                        .handler((call, db, reply) -> replyPositions(call, db, reply, true)),
                declareReadCommand("geohash", -2)
                        .summary("Returns the standard geohash strings of members.")
                        .handler((call, db, reply) -> replyPositions(call, db, reply, false)));
    }

    private static CommandBuilder declareReadCommand(String name, int arity) {
        return declareCommand(name, arity, "3.2.0")
                .syntax("key [member...]")
                .complexity("O(N) for N members")
                .flags(READONLY)
                .key(1, RO, ACCESS)
                .members(2, 1);
    }

    private void geoadd(Call call, Db db, Reply reply) {
        boolean onlyNew = false;
        boolean onlyExisting = false;
        boolean countsChanged = false;
        int first = 2;
        for (; ; first++) {
            if (call.is(first, "NX")) {
                onlyNew = true;
            } else if (call.is(first, "XX")) {
                onlyExisting = true;
            } else if (call.is(first, "CH")) {
                countsChanged = true;
            } else {
                break;
            }
        }
        if (onlyNew && onlyExisting) {
            throw Errors.syntax();
        }
        parseScores(call, first);
        long added = 0;
        long changed = 0;
        try (var sortedSet = db.forWrite(call.arg(1), Type.SORTED_SET)) {
            for (int i = 0; i < scores.size(); i++) {
                Bytes member = getMember(call, first, i);
                if ((onlyNew || onlyExisting) && Double.isNaN(sortedSet.score(member)) != onlyNew) {
                    continue;
                }
                double score = (double) scores.getLong(i);
                double oldScore = sortedSet.put(member, score);
                if (Double.isNaN(oldScore)) {
                    added++;
                } else if (oldScore != score) {
                    changed++;
                }
            }
        }
        if (added + changed > 0) {
            propagateAsZadd(call, first);
        }
        reply.integer(countsChanged ? added + changed : added);
    }

    /** Validates all coordinates before the first member is added. */
    private void parseScores(Call call, int first) {
        if (first == call.count() || (call.count() - first) % ARGUMENTS_PER_MEMBER != 0) {
            throw Errors.syntax();
        }
        scores.clear();
        for (int i = first; i < call.count(); i += ARGUMENTS_PER_MEMBER) {
            scores.addLong(Geohash.encodeScore(GeoPoint.parse(call, i)));
        }
    }

    private static Bytes getMember(Call call, int first, int memberIndex) {
        return call.arg(first + ARGUMENTS_PER_MEMBER * memberIndex + 2);
    }

    private void propagateAsZadd(Call call, int first) {
        Effect zadd = call.propagate("ZADD").add(call, 1, first);
        for (int i = 0; i < scores.size(); i++) {
            zadd.add(scores.getLong(i)).add(getMember(call, first, i));
        }
    }

    private void geodist(Call call, Db db, Reply reply) {
        if (call.count() > 5) {
            throw Errors.syntax();
        }
        double unit = call.count() == 5 ? Distances.parseUnit(call, 4) : 1;
        try (var sortedSet = db.forRead(call.arg(1), Type.SORTED_SET)) {
            double from = sortedSet.score(call.arg(2));
            double to = sortedSet.score(call.arg(3));
            if (Double.isNaN(from) || Double.isNaN(to)) {
                reply.nullValue();
            } else {
                reply.bulk(
                        Distances.formatDistance(
                                Geohash.decodePoint(from).metersTo(Geohash.decodePoint(to)) / unit,
                                text));
            }
        }
    }

    private void replyPositions(Call call, Db db, Reply reply, boolean asCoordinates) {
        try (var sortedSet = db.forRead(call.arg(1), Type.SORTED_SET)) {
            reply.array(call.count() - 2L);
            for (int i = 2; i < call.count(); i++) {
                double score = sortedSet.score(call.arg(i));
                if (Double.isNaN(score) && asCoordinates) {
                    reply.nullArray();
                } else if (Double.isNaN(score)) {
                    reply.nullValue();
                } else if (asCoordinates) {
                    Geohash.decodePoint(score).writeTo(reply);
                } else {
                    reply.bulk(Geohash.appendBase32(Geohash.decodePoint(score), text.clear()));
                }
            }
        }
    }
}
