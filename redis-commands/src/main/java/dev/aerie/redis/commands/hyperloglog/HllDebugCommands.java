package dev.aerie.redis.commands.hyperloglog;

import static dev.aerie.redis.api.Flag.ADMIN;
import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.commands.hyperloglog.HyperLogLogFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.StringValue;
import dev.aerie.redis.api.value.Type;
import java.util.Locale;

/** PFDEBUG and PFSELFTEST. */
final class HllDebugCommands {
    private static final int TESTED_ELEMENTS = 1_000_000;

    /** Six standard errors, which a correct HyperLogLog exceeds about once in 500 million runs. */
    private static final double TOLERANCE = 6 * 1.04 / Math.sqrt(HllRegisters.COUNT);

    private final HllCodec codec;

    HllDebugCommands(HllCodec codec) {
        this.codec = codec;
    }

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("pfdebug", 3)
                        .summary(
                                "Returns the registers or encoding of a HyperLogLog, or converts it to dense.")
                        .syntax("subcommand key")
                        .complexity("O(1)")
                        .flags(WRITE, DENYOOM, ADMIN)
                        .key(2, RW, ACCESS)
                        .handler(this::pfdebug),
                declareCommand("pfselftest", 1)
                        .summary("Tests the HyperLogLog registers and estimates on random data.")
                        .complexity("O(1)")
                        .flags(ADMIN)
                        .handler(this::pfselftest));
    }

    private void pfdebug(Call call, Db db, Reply reply) {
        if (call.is(1, "SIMD")) {
            if (!call.is(2, "ON") && !call.is(2, "OFF")) {
                throw Errors.of("Argument must be ON or OFF");
            }
            reply.status("disabled"); // there is no SIMD implementation
            return;
        }
        try (var value = db.forWrite(call.arg(2), Type.STRING)) {
            if (!value.exists()) {
                throw Errors.of("The specified key does not exist");
            }
            HllHeader.validate(value);
            String subcommand = call.arg(1).toLatin1();
            switch (subcommand.toUpperCase(Locale.ROOT)) {
                case "GETREG" -> replyRegisters(value, reply);
                case "DECODE" -> replyDecoded(value, reply);
                case "ENCODING" -> reply.status(HllHeader.isDense(value) ? "dense" : "sparse");
                case "TODENSE" -> reply.oneIf(codec.convertToDense(value));
                default -> throw Errors.of("Unknown PFDEBUG subcommand '" + subcommand + "'");
            }
        }
    }

    private void replyRegisters(StringValue value, Reply reply) {
        codec.convertToDense(value);
        HllRegisters registers = codec.loadRegisters(value);
        reply.array(HllRegisters.COUNT);
        for (int i = 0; i < HllRegisters.COUNT; i++) {
            reply.integer(registers.getRank(i));
        }
    }

    private void replyDecoded(StringValue value, Reply reply) {
        if (HllHeader.isDense(value)) {
            throw Errors.of("HLL encoding is not sparse");
        }
        reply.bulk(codec.describeSparse(value));
    }

    private void pfselftest(Call call, Db db, Reply reply) {
        testRegisters(db);
        testEstimates(db);
        reply.ok();
    }

    /** Checks that registers written one at a time are read back correctly eight at a time. */
    private void testRegisters(Db db) {
        int[] ranks =
                db.random().ints(HllRegisters.COUNT, 0, 1 << DenseEncoding.RANK_BITS).toArray();
        try (var value = db.scratch(Type.STRING)) {
            createDense(value);
            for (int i = 0; i < ranks.length; i++) {
                DenseEncoding.updateRegister(value, i, ranks[i]);
            }
            HllRegisters registers = codec.loadRegisters(value);
            for (int i = 0; i < ranks.length; i++) {
                require(
                        registers.getRank(i) == ranks[i],
                        "register " + i + ": expected rank " + ranks[i]);
            }
        }
    }

    /** Checks that the sparse and dense encodings give the same estimate, within the tolerance. */
    private void testEstimates(Db db) {
        long base = db.random().nextLong();
        try (var sparse = db.scratch(Type.STRING);
                var dense = db.scratch(Type.STRING)) {
            createDense(dense);
            for (int added = 0, total = 1; total <= TESTED_ELEMENTS; added = total, total *= 10) {
                long estimate = addAndEstimate(sparse, base + added, total - added);
                require(
                        estimate == addAndEstimate(dense, base + added, total - added),
                        "the sparse and dense estimates differ");
                // At low cardinalities, two or three elements may collide in one register.
                require(
                        Math.abs(estimate - total) <= total * TOLERANCE + 3,
                        total + " elements were estimated as " + estimate);
            }
        }
    }

    private void createDense(StringValue value) {
        codec.beginAdding(value);
        codec.convertToDense(value);
    }

    private long addAndEstimate(StringValue value, long first, int count) {
        var element = new BytesBuilder();
        codec.beginAdding(value);
        for (int i = 0; i < count; i++) {
            codec.addElement(value, element.clear().appendLong(first + i));
        }
        codec.finishAdding(value);
        return codec.estimateCardinality(value);
    }

    private static void require(boolean passed, String message) {
        if (!passed) {
            throw new CommandException("TESTFAILED " + message);
        }
    }
}
