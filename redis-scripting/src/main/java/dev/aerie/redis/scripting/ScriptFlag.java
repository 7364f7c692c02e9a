package dev.aerie.redis.scripting;

import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The flags that a script's shebang or a function's registration declares. */
enum ScriptFlag {
    NO_WRITES,
    ALLOW_OOM,
    ALLOW_STALE,
    NO_CLUSTER,
    ALLOW_CROSS_SLOT_KEYS;

    String text() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static @Nullable ScriptFlag findByText(String text) {
        return Arrays.stream(values())
                .filter(flag -> flag.text().equals(text))
                .findAny()
                .orElse(null);
    }
}
