package dev.aerie.redis.commands.array;

import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.commands.regex.Regex;
import java.util.LinkedHashMap;

/**
 * The most recently used regular expressions of ARGREP, with the DFA states that they have built.
 */
final class RegexCache {
    private static final int CAPACITY = 8;

    private record Key(Bytes pattern, boolean ignoresCase) {}

    private final LinkedHashMap<Key, Regex> regexes = new LinkedHashMap<>(2 * CAPACITY, 1, true);

    Regex getOrCompile(Bytes pattern, boolean ignoresCase, Db db) {
        Regex regex = regexes.get(new Key(pattern, ignoresCase));
        if (regex == null) {
            db.reserveMemory(Regex.MAX_HEAP_BYTES);
            regex = Regex.compile(pattern, ignoresCase);
            regexes.put(new Key(pattern.copy(), ignoresCase), regex);
            if (regexes.size() > CAPACITY) {
                regexes.pollFirstEntry();
            }
        }
        return regex;
    }
}
