package dev.aerie.modules.search.text;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.tartarus.snowball.SnowballStemmer;
import org.tartarus.snowball.ext.ArabicStemmer;
import org.tartarus.snowball.ext.ArmenianStemmer;
import org.tartarus.snowball.ext.BasqueStemmer;
import org.tartarus.snowball.ext.CatalanStemmer;
import org.tartarus.snowball.ext.DanishStemmer;
import org.tartarus.snowball.ext.DutchStemmer;
import org.tartarus.snowball.ext.EnglishStemmer;
import org.tartarus.snowball.ext.FinnishStemmer;
import org.tartarus.snowball.ext.FrenchStemmer;
import org.tartarus.snowball.ext.GermanStemmer;
import org.tartarus.snowball.ext.GreekStemmer;
import org.tartarus.snowball.ext.HindiStemmer;
import org.tartarus.snowball.ext.HungarianStemmer;
import org.tartarus.snowball.ext.IndonesianStemmer;
import org.tartarus.snowball.ext.IrishStemmer;
import org.tartarus.snowball.ext.ItalianStemmer;
import org.tartarus.snowball.ext.LithuanianStemmer;
import org.tartarus.snowball.ext.NepaliStemmer;
import org.tartarus.snowball.ext.NorwegianStemmer;
import org.tartarus.snowball.ext.PortugueseStemmer;
import org.tartarus.snowball.ext.RomanianStemmer;
import org.tartarus.snowball.ext.RussianStemmer;
import org.tartarus.snowball.ext.SerbianStemmer;
import org.tartarus.snowball.ext.SpanishStemmer;
import org.tartarus.snowball.ext.SwedishStemmer;
import org.tartarus.snowball.ext.TamilStemmer;
import org.tartarus.snowball.ext.TurkishStemmer;
import org.tartarus.snowball.ext.YiddishStemmer;

/** Reduces words to their stems with Lucene's Snowball stemmers, each created at its first use. */
public final class Stemmer {
    /** Longer terms are identifiers or data, and some algorithms are quadratic in the length. */
    private static final int MAX_WORD_BYTES = 256;

    private final Map<Language, SnowballStemmer> stemmers = new EnumMap<>(Language.class);

    /** Returns the stem of the lower-case {@code word}, which may be {@code word} itself. */
    public Bytes findStem(Bytes word, Language language) {
        SnowballStemmer stemmer = stemmers.computeIfAbsent(language, Stemmer::createStemmer);
        if (stemmer == null || word.length() > MAX_WORD_BYTES) {
            return word;
        }
        String text = word.toString();
        stemmer.setCurrent(text);
        stemmer.stem();
        String stem = stemmer.getCurrent();
        return stem.isEmpty() || stem.equals(text) ? word : Bytes.of(stem);
    }

    private static @Nullable SnowballStemmer createStemmer(Language language) {
        return switch (language) {
            case ARABIC -> new ArabicStemmer();
            case ARMENIAN -> new ArmenianStemmer();
            case BASQUE -> new BasqueStemmer();
            case CATALAN -> new CatalanStemmer();
            case DANISH -> new DanishStemmer();
            case DUTCH -> new DutchStemmer();
            case ENGLISH -> new EnglishStemmer();
            case FINNISH -> new FinnishStemmer();
            case FRENCH -> new FrenchStemmer();
            case GERMAN -> new GermanStemmer();
            case GREEK -> new GreekStemmer();
            case HINDI -> new HindiStemmer();
            case HUNGARIAN -> new HungarianStemmer();
            case INDONESIAN, MALAY -> new IndonesianStemmer();
            case IRISH -> new IrishStemmer();
            case ITALIAN -> new ItalianStemmer();
            case LITHUANIAN -> new LithuanianStemmer();
            case NEPALI -> new NepaliStemmer();
            case NORWEGIAN -> new NorwegianStemmer();
            case PORTUGUESE -> new PortugueseStemmer();
            case ROMANIAN -> new RomanianStemmer();
            case RUSSIAN -> new RussianStemmer();
            case SERBIAN -> new SerbianStemmer();
            case SPANISH -> new SpanishStemmer();
            case SWEDISH -> new SwedishStemmer();
            case TAMIL -> new TamilStemmer();
            case TURKISH -> new TurkishStemmer();
            case YIDDISH -> new YiddishStemmer();
            case CHINESE, TAGALOG -> null;
        };
    }
}
