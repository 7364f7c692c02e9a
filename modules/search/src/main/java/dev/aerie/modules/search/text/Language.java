package dev.aerie.modules.search.text;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The languages that Redis names. */
public enum Language {
    ARABIC,
    ARMENIAN,
    BASQUE,
    CATALAN,
    CHINESE,
    DANISH,
    DUTCH,
    ENGLISH,
    FINNISH,
    FRENCH,
    GERMAN,
    GREEK,
    HINDI,
    HUNGARIAN,
    INDONESIAN,
    IRISH,
    ITALIAN,
    LITHUANIAN,
    MALAY,
    NEPALI,
    NORWEGIAN,
    PORTUGUESE,
    ROMANIAN,
    RUSSIAN,
    SERBIAN,
    SPANISH,
    SWEDISH,
    TAGALOG,
    TAMIL,
    TURKISH,
    YIDDISH;

    private static final Language[] VALUES = values();

    /** Returns the language of {@code name} in any letter case, or null. */
    public static @Nullable Language find(Bytes name) {
        for (Language language : VALUES) {
            if (name.is(language.name())) {
                return language;
            }
        }
        return null;
    }

    /** Returns whether its text can be analyzed. Chinese needs a dictionary to find its words. */
    public boolean isSupported() {
        return this != CHINESE;
    }

    /** Returns the name in lower case. */
    public String getName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
