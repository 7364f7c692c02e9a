package dev.aerie.modules.probabilistic.tdigest;

import static dev.aerie.modules.probabilistic.common.Commands.declareInsert;
import static dev.aerie.modules.probabilistic.common.Commands.declareWrite;
import static dev.aerie.modules.probabilistic.common.Commands.parseDouble;
import static dev.aerie.modules.probabilistic.common.Commands.parseLong;
import static dev.aerie.modules.probabilistic.common.Commands.require;
import static dev.aerie.modules.probabilistic.common.Commands.requireArity;
import static dev.aerie.modules.probabilistic.tdigest.TDigestCodec.TYPE;
import static dev.aerie.modules.probabilistic.tdigest.TDigestQueries.SINCE;
import static dev.aerie.modules.probabilistic.tdigest.TDigestQueries.openExisting;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Value;

/** The {@code TDIGEST.*} commands that write. */
public final class TDigestCommands {
    private static final String WRONG_KEYWORD = "ERR T-Digest: wrong keyword";
    private static final String OVERFLOW = "ERR T-Digest: overflow detected";
    private static final int DEFAULT_COMPRESSION = 100;
    private static final int FIRST_SOURCE = 3;

    private final DigestCompressor compressor = new DigestCompressor();

    public void install(Registrar registrar) {
        registrar.add(TYPE);
        registrar.addInCategory(
                "tdigest",
                declareInsert("tdigest.create", -2, SINCE)
                        .flags(Flag.FAST)
                        .summary("Creates a t-digest.")
                        .syntax("key [COMPRESSION compression:integer]")
                        .handler(TDigestCommands::create),
                declareWrite("tdigest.reset", 2, SINCE, KeyFlag.RW, KeyFlag.DELETE)
                        .flags(Flag.FAST)
                        .summary("Removes all observations from a t-digest.")
                        .syntax("key")
                        .handler(TDigestCommands::reset),
                declareInsert("tdigest.add", -3, SINCE)
                        .flags(Flag.FAST)
                        .member(2)
                        .summary("Adds observations to a t-digest.")
                        .syntax("key value:double...")
                        .handler(this::addValues),
                declareWrite("tdigest.merge", -4, SINCE, KeyFlag.RW, KeyFlag.UPDATE)
                        .countedKeys(2, KeyFlag.RO, KeyFlag.ACCESS)
                        .summary("Merges t-digests into one.")
                        .syntax(
                                "destination-key:key numkeys:integer source-key:key... [COMPRESSION compression:integer] [OVERRIDE]")
                        .handler(this::merge));
        new TDigestQueries(compressor).install(registrar);
    }

    private static long parseCompression(Call call, int index) {
        long compression =
                parseLong(call, index, "ERR T-Digest: error parsing compression parameter");
        require(
                compression > 0,
                "ERR T-Digest: compression parameter needs to be a positive integer");
        return compression;
    }

    private static void store(BlockValue value, DigestBuilder digest) {
        value.create(0);
        StoredDigest.write(value, digest);
    }

    private static void create(Call call, Db db, Reply reply) {
        requireArity(call, call.count() == 2 || call.count() == 4);
        try (var value = db.forWrite(call.arg(1), TYPE)) {
            require(!value.exists(), "ERR T-Digest: key already exists");
            require(call.count() == 2 || call.is(2, "COMPRESSION"), WRONG_KEYWORD);
            long compression = call.count() == 2 ? DEFAULT_COMPRESSION : parseCompression(call, 3);
            require(compression <= StoredDigest.MAX_COMPRESSION, "ERR T-Digest: allocation failed");
            store(value, new DigestBuilder().reset((double) compression));
        }
        reply.ok();
    }

    private static void reset(Call call, Db db, Reply reply) {
        try (var value = openExisting(db, call.arg(1), Db.Access.WRITE)) {
            store(value, new DigestBuilder().reset(StoredDigest.getCompression(value)));
        }
        reply.ok();
    }

    private void addValues(Call call, Db db, Reply reply) {
        try (var digest = openExisting(db, call.arg(1), Db.Access.WRITE)) {
            double firstValue = parseValue(call, 2);
            for (int index = 3; index != call.count(); index++) {
                parseValue(call, index);
            }
            require(
                    StoredDigest.getTotalWeight(digest) <= StoredDigest.MAX_WEIGHT - call.count(),
                    OVERFLOW);
            for (int index = 2; index != call.count(); index++) {
                double value = index == 2 ? firstValue : parseValue(call, index);
                while (!StoredDigest.tryAdd(digest, value)) {
                    compressor.compress(digest);
                }
            }
        }
        reply.ok();
    }

    private static double parseValue(Call call, int index) {
        double value = parseDouble(call, index, "ERR T-Digest: error parsing val parameter");
        require(Double.isFinite(value), "ERR T-Digest: val parameter needs to be a finite number");
        return value;
    }

    /**
     * Without COMPRESSION, the result has that of the destination it includes, or else the sources'
     * highest.
     */
    private void merge(Call call, Db db, Reply reply) {
        try (var target = db.open(call.arg(1), TYPE, Db.Access.READ_WRITE)) {
            long sourceCount = parseLong(call, 2, "ERR T-Digest: error parsing numkeys");
            require(sourceCount > 0, "ERR T-Digest: numkeys needs to be a positive integer");
            requireArity(call, sourceCount <= call.count() - FIRST_SOURCE);
            int sourcesEnd = FIRST_SOURCE + (int) sourceCount;
            long compression = 0;
            boolean includesTarget = target.exists();
            for (int index = sourcesEnd; index < call.count(); index++) {
                if (call.is(index, "OVERRIDE")) {
                    includesTarget = false;
                } else {
                    require(call.is(index, "COMPRESSION"), WRONG_KEYWORD);
                    requireArity(call, ++index < call.count());
                    compression = parseCompression(call, index);
                }
            }
            double maxSourceCompression = findMaxCompression(call, db, sourcesEnd);
            if (compression == 0) {
                compression =
                        (long)
                                (includesTarget
                                        ? StoredDigest.getCompression(target)
                                        : maxSourceCompression);
            }
            require(
                    compression > 0 && compression <= StoredDigest.MAX_COMPRESSION,
                    "ERR T-Digest: allocation of destination digest failed");
            db.reserveMemory(DigestBuilder.getHeapBytes((double) compression));
            DigestBuilder result = new DigestBuilder().reset((double) compression);
            require(!includesTarget || result.merge(compressor.prepareQuery(target)), OVERFLOW);
            for (int index = FIRST_SOURCE; index < sourcesEnd; index++) {
                try (var source = openExisting(db, call.arg(index), Db.Access.PEEK)) {
                    require(result.merge(compressor.prepareQuery(source)), OVERFLOW);
                }
            }
            store(target, result);
            target.setDeadline(Value.NO_DEADLINE);
        }
        reply.ok();
    }

    private static double findMaxCompression(Call call, Db db, int sourcesEnd) {
        double maxCompression = 0;
        for (int index = FIRST_SOURCE; index < sourcesEnd; index++) {
            try (var source = openExisting(db, call.arg(index), Db.Access.READ)) {
                maxCompression = Math.max(maxCompression, StoredDigest.getCompression(source));
            }
        }
        return maxCompression;
    }
}
