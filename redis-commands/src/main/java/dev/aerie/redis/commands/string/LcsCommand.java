package dev.aerie.redis.commands.string;

import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.commands.string.StringFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.StringValue;
import dev.aerie.redis.api.value.Type;
import java.util.List;

/** LCS, which computes the longest common subsequence of two strings. */
final class LcsCommand {
    private LcsCommand() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareCommand("lcs", -3, "7.0.0")
                        .summary("Returns a longest common subsequence of two strings.")
                        .syntax(
                                "key1:key key2:key [LEN] [IDX] [MINMATCHLEN min-match-len:integer] [WITHMATCHLEN]")
                        .complexity("O(N*M) for strings of N and M bytes")
                        .flags(READONLY)
                        .keys(1, 2, 1, RO, ACCESS)
                        .handler(LcsCommand::lcs));
    }

    private record Options(
            boolean lengthOnly, boolean indexes, long minRun, boolean withRunLengths) {
        static Options parse(Call call) {
            boolean lengthOnly = false;
            boolean indexes = false;
            boolean withRunLengths = false;
            long minRun = 0;
            for (int i = 3; i < call.count(); i++) {
                if (call.is(i, "LEN")) {
                    lengthOnly = true;
                } else if (call.is(i, "IDX")) {
                    indexes = true;
                } else if (call.is(i, "WITHMATCHLEN")) {
                    withRunLengths = true;
                } else if (call.is(i, "MINMATCHLEN") && i + 1 < call.count()) {
                    minRun = call.asLong(++i);
                } else {
                    throw Errors.syntax();
                }
            }
            if (lengthOnly && indexes) {
                throw Errors.of("If you want both the length and indexes, please just use IDX.");
            }
            return new Options(lengthOnly, indexes, minRun, withRunLengths);
        }
    }

    private static void lcs(Call call, Db db, Reply reply) {
        try (var first = openString(call.arg(1), db);
                var second = openString(call.arg(2), db)) {
            var options = Options.parse(call);
            CommonSubsequence subsequence = computeSubsequence(first, second, db);
            if (options.indexes()) {
                replyIndexes(subsequence, options, reply);
            } else if (options.lengthOnly()) {
                reply.integer(subsequence.length());
            } else {
                reply.bulk(subsequence.getBytes());
            }
        }
    }

    private static StringValue openString(Bytes key, Db db) {
        try {
            return db.forRead(key, Type.STRING);
        } catch (CommandException _) {
            throw Errors.of("The specified keys must contain string values");
        }
    }

    /**
     * Rejects the same sizes as Redis, whose table has four bytes per cell. That also bounds the
     * time.
     */
    private static CommonSubsequence computeSubsequence(
            StringValue first, StringValue second, Db db) {
        if ((first.length() + 1L) * (second.length() + 1L) > db.maxStringBytes() / Integer.BYTES) {
            throw Errors.of(
                    "Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
        }
        Bytes firstContent = first.bytes();
        Bytes secondContent = second.bytes();
        db.reserveMemory(CommonSubsequence.estimateBytes(first.length(), second.length()));
        try {
            return new CommonSubsequence(firstContent, secondContent);
        } catch (OutOfMemoryError | ArithmeticException _) {
            throw Errors.of("Insufficient memory, failed allocating transient memory for LCS");
        }
    }

    private static void replyIndexes(CommonSubsequence subsequence, Options options, Reply reply) {
        List<CommonSubsequence.Run> runs = subsequence.findRuns();
        runs.removeIf(run -> run.length() < options.minRun());
        reply.map(2);
        reply.bulk("matches");
        reply.array(runs.size());
        for (CommonSubsequence.Run run : runs) {
            reply.array(options.withRunLengths() ? 3 : 2);
            replyRange(run.inFirst(), run.length(), reply);
            replyRange(run.inSecond(), run.length(), reply);
            if (options.withRunLengths()) {
                reply.integer(run.length());
            }
        }
        reply.bulk("len");
        reply.integer(subsequence.length());
    }

    private static void replyRange(long start, int length, Reply reply) {
        reply.array(2);
        reply.integer(start);
        reply.integer(start + length - 1);
    }
}
