package dev.aerie.redis.scripting;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.state.LuaState;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The compiled scripts. Those of SCRIPT LOAD are kept, and those of EVAL are evicted in LRU order.
 */
final class ScriptCache {
    private static final int MAX_EVALUATED = 500;

    private static final class Entry {
        private final String source;
        private final Script script;
        private final long codeBytes;
        private boolean loaded;

        Entry(String source, Script script) {
            this.source = source;
            this.script = script;
            codeBytes = LuaState.estimateCodeBytes(script.body());
        }
    }

    private final ScriptRunner runner;
    private final Counter evictions;
    private final Map<String, Entry> bySha = new HashMap<>();

    /** Finding a script by its text is several times as fast as taking its SHA-1. */
    private final Map<String, Entry> bySource = new HashMap<>();

    /** The least recently used comes first. */
    private final SequencedSet<Entry> evictable = new LinkedHashSet<>();

    private @Nullable LuaState lua;
    private long sourceBytes;
    private long codeBytes;

    ScriptCache(ScriptRunner runner, InfoRegistry info) {
        this.runner = runner;
        evictions = info.counter("stats", "evicted_scripts");
    }

    /** The script with this SHA-1, in either letter case. */
    @Nullable Script find(String sha) {
        Entry entry = findEntry(sha);
        return entry == null ? null : entry.script;
    }

    /** As {@link #find}, for a script that is about to run. */
    @Nullable Script findAndTouch(String sha) {
        Entry entry = findEntry(sha);
        return entry == null ? null : touch(entry);
    }

    private @Nullable Entry findEntry(String sha) {
        Entry entry = bySha.get(sha);
        return entry != null ? entry : bySha.get(sha.toLowerCase(Locale.ROOT));
    }

    private Script touch(Entry entry) {
        if (!entry.loaded) {
            evictable.addLast(entry);
        }
        return entry.script;
    }

    /** The script for EVAL, which is compiled if it is new. */
    Script getOrCompile(String source) {
        Entry entry = bySource.get(source);
        if (entry != null) {
            return touch(entry);
        }
        entry = add(source);
        evictable.add(entry);
        if (evictable.size() > MAX_EVALUATED) {
            remove(evictable.removeFirst());
            evictions.increment();
        }
        return entry.script;
    }

    /** Keeps the script until the next flush. */
    Script load(String source) {
        Entry entry = bySource.containsKey(source) ? bySource.get(source) : add(source);
        entry.loaded = true;
        evictable.remove(entry);
        return entry.script;
    }

    private Entry add(String source) {
        var entry = new Entry(source, compile(source));
        bySha.put(entry.script.name(), entry);
        bySource.put(source, entry);
        updateSizes(entry, 1);
        return entry;
    }

    private void remove(Entry entry) {
        bySha.remove(entry.script.name(), entry);
        bySource.remove(entry.source);
        updateSizes(entry, -1);
    }

    private void updateSizes(Entry entry, long sign) {
        sourceBytes += sign * entry.source.length();
        codeBytes += sign * entry.codeBytes;
    }

    private Script compile(String source) {
        Shebang shebang = Shebang.isPresent(source) ? Shebang.ofScript(source) : null;
        Set<ScriptFlag> flags = shebang == null ? null : shebang.flags();
        if (lua == null) {
            lua = runner.newSandbox(Script.Kind.SCRIPT);
        }
        try {
            LuaFunction body = lua.load(shebang == null ? source : shebang.code(), "@user_script");
            return new Script(Script.Kind.SCRIPT, Sha1.of(source), lua, body, flags);
        } catch (LuaError error) {
            throw Errors.of("Error compiling script (new function): " + error.getMessage());
        }
    }

    /** Removes all scripts and discards their Lua state. */
    void flush() {
        bySha.clear();
        bySource.clear();
        evictable.clear();
        lua = null;
        sourceBytes = 0;
        codeBytes = 0;
    }

    int count() {
        return bySha.size();
    }

    long sourceBytes() {
        return sourceBytes;
    }

    long codeBytes() {
        return codeBytes;
    }
}
