package dev.aerie.bench.workload;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.Scale;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Lua workloads: rate limiters, JSON updates, CPU-bound code, and script cache misses. */
final class LuaWorkloads {
    private static final int KEY_COUNT = 100_000;
    private static final int STEP_COUNT = 200_000;

    private static final String FIXED_WINDOW =
            """
            local count = redis.call('INCR', KEYS[1])
            if count == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
            if count > tonumber(ARGV[1]) then return 0 end
            return 1\
            """;

    private static final String TOKEN_BUCKET =
            """
            local capacity, rate, now = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
            local bucket = redis.call('HMGET', KEYS[1], 'tokens', 'time')
            local elapsed = math.max(0, now - (tonumber(bucket[2]) or now))
            local tokens = math.min(capacity, (tonumber(bucket[1]) or capacity) + elapsed * rate)
            local allowed = tokens >= 1
            redis.call('HSET', KEYS[1], 'tokens', allowed and tokens - 1 or tokens, 'time', now)
            redis.call('PEXPIRE', KEYS[1], 600000)
            return {allowed and 1 or 0, math.floor(tokens)}\
            """;

    private static final String UPDATE_JSON =
            """
            local user = cjson.decode(redis.call('GET', KEYS[1]))
            user.visits = user.visits + 1
            user.seen = tonumber(ARGV[1])
            redis.call('SET', KEYS[1], cjson.encode(user))
            return user.visits\
            """;

    /** Exercises tables, calls, floating point and strings in about equal proportions. */
    private static final String COMPUTE =
            """
            local n = tonumber(ARGV[1])
            local composite, primes = {}, 0
            for i = 1, n do composite[i] = false end
            for i = 2, n do
              if not composite[i] then
                primes = primes + 1
                for j = i * i, n, i do composite[j] = true end
              end
            end
            local function fib(k) if k < 2 then return k end return fib(k - 1) + fib(k - 2) end
            local area = 0
            for i = 1, n do area = area + math.sqrt(1 - (i / n) ^ 2) / n end
            local text, hash = string.rep('abcdefghij', n / 10), 0
            for i = 1, #text do hash = (hash * 31 + string.byte(text, i)) % 1000003 end
            return {primes, fib(15), math.floor(area * 4e6), hash}\
            """;

    private LuaWorkloads() {}

    static List<Workload> createAll(Scale scale) {
        int keyCount = scale.applyTo(KEY_COUNT);
        DataGenerator counters =
                DataGenerator.perItem((out, index) -> out.add("SET", formatKey(index), 1));
        DataGenerator buckets =
                DataGenerator.perItem((out, index) ->
                        out.add("HSET", formatKey(index), "tokens", 100, "time", 0));
        DataGenerator documents =
                DataGenerator.perItem((out, index) ->
                        out.add("SET", formatKey(index), formatJsonDocument(index)));
        return List.of(
                createEvalshaWorkload(
                        "rate-limiter",
                        FIXED_WINDOW,
                        keyCount,
                        counters,
                        _ -> List.of(100, 60_000)),
                createEvalshaWorkload(
                        "token-bucket",
                        TOKEN_BUCKET,
                        keyCount,
                        buckets,
                        sampler -> List.of(100, "0.01", sampler.getStepIndex())),
                createEvalshaWorkload(
                        "cjson",
                        UPDATE_JSON,
                        keyCount,
                        documents,
                        sampler -> List.of(sampler.getStepIndex())),
                createEvalshaWorkload("compute", COMPUTE, 1, counters, _ -> List.of(2000))
                        .withStepCount(64)
                        .withDepth(1),
                new Workload(
                                "lua/never-repeated",
                                new Dataset(keyCount, counters),
                                (out, sampler) ->
                                        out.add(
                                                "EVAL",
                                                FIXED_WINDOW.replace(
                                                        "ARGV[1]",
                                                        Integer.toString(sampler.getStepIndex())),
                                                1,
                                                formatKey(sampler.nextShuffled(keyCount)),
                                                100,
                                                60_000))
                        .withStepCount(STEP_COUNT));
    }

    /** Creates a workload that calls {@code source} through EVALSHA, with one key. */
    private static Workload createEvalshaWorkload(
            String name,
            String source,
            int keyCount,
            DataGenerator data,
            Function<IndexSampler, List<?>> arguments) {
        DataGenerator withScript =
                (out, from, to) -> {
                    if (from == 0) {
                        out.add("SCRIPT", "LOAD", source);
                    }
                    data.render(out, from, to);
                };
        String sha = computeSha1(source);
        return new Workload(
                        "lua/" + name,
                        new Dataset(keyCount, withScript),
                        (out, sampler) ->
                                out.add(
                                        Stream.concat(
                                                        Stream.of(
                                                                "EVALSHA",
                                                                sha,
                                                                1,
                                                                formatKey(
                                                                        sampler.nextShuffled(
                                                                                keyCount))),
                                                        arguments.apply(sampler).stream())
                                                .toArray()))
                .withStepCount(STEP_COUNT);
    }

    private static String computeSha1(String source) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-1").digest(source.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String formatJsonDocument(int id) {
        return """
        {"id":%d,"name":"Ada Lovelace","email":"ada@example.org","active":true,"visits":0,\
        "balance":1234.56,"tags":["admin","beta","newsletter"],\
        "address":{"street":"12 St James's Square","city":"London"}}\
        """
                .formatted(id);
    }
}
