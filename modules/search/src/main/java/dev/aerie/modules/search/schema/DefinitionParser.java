package dev.aerie.modules.search.schema;

import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.modules.search.text.Language;
import dev.aerie.modules.search.text.StopWords;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses the arguments of FT.CREATE. */
public final class DefinitionParser {
    private static final int MAX_PREFIXES = 1_024;
    private static final int MAX_STOP_WORDS = 1_024;

    private final ArgumentCursor arguments;
    private final Set<IndexOption> options = EnumSet.noneOf(IndexOption.class);
    private DocumentType type = DocumentType.HASH;
    private List<Bytes> prefixes = List.of();
    private @Nullable Bytes filter;
    private Language language = Language.ENGLISH;
    private @Nullable Bytes languageField;
    private double score = 1;
    private @Nullable Bytes scoreField;
    private @Nullable Bytes payloadField;
    private boolean indexesAll;
    private long temporarySeconds;
    private StopWords stopWords = StopWords.DEFAULT;

    private DefinitionParser(ArgumentCursor arguments) {
        this.arguments = arguments;
    }

    /** Parses {@code arguments}, which start at the index's name. */
    public static IndexDefinition parse(ArgumentCursor arguments) {
        return new DefinitionParser(arguments).parseDefinition();
    }

    /**
     * Returns the supported language of {@code name}, or throws {@code error} with {@code message}.
     */
    public static Language parseLanguage(Bytes name, SearchError error, String message) {
        Language language = Language.find(name);
        if (language == null) {
            throw error.create(message);
        }
        if (!language.isSupported()) {
            throw SearchError.OPTION_BAD.create(
                    "LANGUAGE " + language.getName() + " is not supported");
        }
        return language;
    }

    private IndexDefinition parseDefinition() {
        Bytes name = arguments.nextBytes("FT.CREATE");
        while (!arguments.accept("SCHEMA")) {
            if (!arguments.hasNext()) {
                throw SearchError.PARSE_ARGS.create("No schema found");
            }
            parseOption();
        }
        if (options.contains(IndexOption.MAXTEXTFIELDS) && options.contains(IndexOption.NOFIELDS)) {
            throw SearchError.QUERY_BAD.create("MAXTEXTFIELDS cannot be used with NOFIELDS");
        }
        var rule =
                new KeyRule(
                        type,
                        prefixes,
                        filter,
                        language,
                        languageField,
                        score,
                        scoreField,
                        payloadField,
                        indexesAll);
        return new IndexDefinition(
                name,
                rule,
                options,
                temporarySeconds,
                stopWords,
                FieldParser.parseFields(arguments, type));
    }

    private void parseOption() {
        String argument = arguments.nextBytes("FT.CREATE").toLatin1();
        String keyword = argument.toUpperCase(Locale.ROOT);
        switch (keyword) {
            case "ON" -> type = parseType();
            case "PREFIX" -> prefixes = parseList(keyword, "prefixes", MAX_PREFIXES);
            case "FILTER" -> filter = arguments.nextBytes(keyword);
            case "LANGUAGE" ->
                    language =
                            parseLanguage(
                                    arguments.nextBytes(keyword),
                                    SearchError.ADD_ARGS,
                                    "Invalid language");
            case "LANGUAGE_FIELD" -> languageField = arguments.nextBytes(keyword);
            case "SCORE" -> score = parseScore();
            case "SCORE_FIELD" -> scoreField = arguments.nextBytes(keyword);
            case "PAYLOAD_FIELD" -> payloadField = arguments.nextBytes(keyword);
            case "INDEXALL" -> indexesAll = parseIndexAll();
            case "TEMPORARY" ->
                    temporarySeconds = arguments.nextLong(keyword, 0, Integer.MAX_VALUE);
            case "STOPWORDS" ->
                    stopWords = StopWords.of(parseList(keyword, "stop words", MAX_STOP_WORDS));
            case "NOFREQS", "NOFIELDS", "NOOFFSETS", "NOHL", "MAXTEXTFIELDS", "SKIPINITIALSCAN" ->
                    options.add(IndexOption.valueOf(keyword));
            default ->
                    throw SearchError.ARG_UNRECOGNIZED.create(
                            "Unknown argument `%.128s`".formatted(argument));
        }
    }

    private DocumentType parseType() {
        Bytes name = arguments.nextBytes("ON");
        if (!name.is("HASH") && !name.is("JSON")) {
            throw SearchError.ADD_ARGS.create("Invalid rule type: " + name.toLatin1());
        }
        return name.is("HASH") ? DocumentType.HASH : DocumentType.JSON;
    }

    private List<Bytes> parseList(String keyword, String itemName, int maxCount) {
        ArgumentCursor items = arguments.nextCounted(keyword);
        if (items.getRemainingCount() > maxCount) {
            throw SearchError.LIMIT_OVER.create(
                    "Number of %s (%s) exceeds maximum allowed (%s)"
                            .formatted(itemName, items.getRemainingCount(), maxCount));
        }
        return items.copyRemaining();
    }

    private double parseScore() {
        double number = Doubles.parse(arguments.nextBytes("SCORE"));
        if (!(number >= 0 && number <= 1)) {
            throw SearchError.ADD_ARGS.create("Invalid score");
        }
        return number;
    }

    private boolean parseIndexAll() {
        Bytes choice = arguments.nextBytes("INDEXALL");
        if (!choice.is("ENABLE") && !choice.is("DISABLE")) {
            throw SearchError.ADD_ARGS.create(
                    "Invalid argument for `INDEXALL`, use ENABLE/DISABLE");
        }
        return choice.is("ENABLE");
    }
}
