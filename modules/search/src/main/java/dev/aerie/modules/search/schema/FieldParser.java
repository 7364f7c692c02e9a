package dev.aerie.modules.search.schema;

import static dev.aerie.modules.search.schema.FieldOption.CASESENSITIVE;
import static dev.aerie.modules.search.schema.FieldOption.INDEXEMPTY;
import static dev.aerie.modules.search.schema.FieldOption.INDEXMISSING;
import static dev.aerie.modules.search.schema.FieldOption.NOINDEX;
import static dev.aerie.modules.search.schema.FieldOption.NOSTEM;
import static dev.aerie.modules.search.schema.FieldOption.SORTABLE;
import static dev.aerie.modules.search.schema.FieldOption.UNF;
import static dev.aerie.modules.search.schema.FieldOption.WITHSUFFIXTRIE;

import dev.aerie.modules.search.geometry.CoordinateSystem;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Parses one field of a schema. Its options may come in any order. */
public final class FieldParser {
    private static final Set<String> PHONETIC_MATCHERS = Set.of("dm:en", "dm:fr", "dm:pt", "dm:es");

    private static final List<String> FIELD_NAME_SUCCESSORS =
            List.of("AS", "TEXT", "TAG", "NUMERIC", "GEO", "GEOSHAPE", "VECTOR");

    private final ArgumentCursor arguments;
    private final DocumentType documentType;
    private final Set<FieldOption> options = EnumSet.noneOf(FieldOption.class);

    private FieldParser(ArgumentCursor arguments, DocumentType documentType) {
        this.arguments = arguments;
        this.documentType = documentType;
    }

    /** Parses all remaining {@code arguments} as at least one field. */
    public static List<Field> parseFields(ArgumentCursor arguments, DocumentType documentType) {
        if (!arguments.hasNext()) {
            throw SearchError.PARSE_ARGS.create("Fields arguments are missing");
        }
        List<Field> fields = new ArrayList<>();
        while (arguments.hasNext()) {
            fields.add(new FieldParser(arguments, documentType).parseField());
        }
        return fields;
    }

    private Field parseField() {
        Bytes path = arguments.nextBytes("SCHEMA");
        Bytes name = arguments.accept("AS") ? parseValue("AS") : path;
        if (name.isEmpty()) {
            throw SearchError.QUERY_BAD.create("Field name cannot be empty");
        }
        if (name.indexOf('\0', 0) >= 0 || path.indexOf('\0', 0) >= 0) {
            throw SearchError.QUERY_BAD.create(
                    "Field %s cannot contain null bytes"
                            .formatted(name.indexOf('\0', 0) >= 0 ? "name" : "path"));
        }
        FieldType type = parseType(name.toLatin1());
        if (options.contains(NOINDEX) && options.contains(INDEXMISSING)) {
            throw SearchError.PARSE_ARGS.create(
                    "'Field cannot be defined with both `NOINDEX` and `INDEXMISSING` `"
                            + name.toLatin1()
                            + "` '");
        }
        if (options.contains(SORTABLE)
                && (type instanceof FieldType.Numeric
                        || options.contains(CASESENSITIVE)
                        || documentType == DocumentType.JSON)) {
            options.add(UNF);
        }
        return new Field(name, path, type, options);
    }

    private FieldType parseType(String fieldName) {
        if (!arguments.hasNext()) {
            throw SearchError.PARSE_ARGS.create("Field `" + fieldName + "` does not have a type");
        }
        return switch (arguments.nextString("SCHEMA").toUpperCase(Locale.ROOT)) {
            case "TEXT" -> parseText();
            case "TAG" -> parseTag();
            case "NUMERIC" -> finishField(new FieldType.Numeric());
            case "GEO" -> finishField(new FieldType.Geo());
            case "GEOSHAPE" ->
                    finishField(
                            new FieldType.GeoShape(
                                    !arguments.accept("SPHERICAL") && arguments.accept("FLAT")
                                            ? CoordinateSystem.FLAT
                                            : CoordinateSystem.SPHERICAL));
            case "VECTOR" -> {
                FieldType vector = VectorFieldParser.parse(arguments);
                acceptOptions(INDEXMISSING);
                yield vector;
            }
            default ->
                    throw SearchError.PARSE_ARGS.create(
                            "Invalid field type for field `" + fieldName + "`");
        };
    }

    private FieldType finishField(FieldType type) {
        acceptOptions(SORTABLE, UNF, NOINDEX, INDEXMISSING);
        return type;
    }

    private FieldType parseText() {
        double weight = 1;
        boolean isPhonetic = false;
        while (true) {
            acceptOptions(SORTABLE, UNF, NOINDEX, INDEXMISSING, INDEXEMPTY, WITHSUFFIXTRIE, NOSTEM);
            if (acceptValueOption("WEIGHT")) {
                weight = arguments.nextDouble("weight");
            } else if (acceptValueOption("PHONETIC")) {
                isPhonetic = PHONETIC_MATCHERS.contains(parseValue("PHONETIC").toLatin1());
                if (!isPhonetic) {
                    throw SearchError.QUERY_BAD.create(
                            "Matcher Format: <2 chars algorithm>:<2 chars language>. Support algorithms: double metaphone (dm). Supported languages: English (en), French (fr), Portuguese (pt) and Spanish (es)");
                }
            } else {
                return new FieldType.Text(weight, isPhonetic);
            }
        }
    }

    private FieldType parseTag() {
        byte separator =
                documentType == DocumentType.JSON ? FieldType.Tag.NO_SEPARATOR : (byte) ',';
        while (true) {
            acceptOptions(
                    SORTABLE,
                    UNF,
                    NOINDEX,
                    INDEXMISSING,
                    INDEXEMPTY,
                    WITHSUFFIXTRIE,
                    CASESENSITIVE);
            if (!acceptValueOption("SEPARATOR")) {
                return new FieldType.Tag(separator);
            }
            Bytes value = parseValue("SEPARATOR");
            if (value.length() != 1) {
                throw SearchError.PARSE_ARGS.create(
                        "Tag separator must be a single character. Got `" + value.toLatin1() + "`");
            }
            separator = value.byteAt(0);
        }
    }

    /** Consumes any number of the {@code allowed} keywords. UNF counts only after SORTABLE. */
    private void acceptOptions(FieldOption... allowed) {
        int remainingCount;
        do {
            remainingCount = arguments.getRemainingCount();
            for (FieldOption option : allowed) {
                if ((option != UNF || options.contains(SORTABLE))
                        && arguments.accept(option.name())) {
                    options.add(option);
                }
            }
        } while (arguments.getRemainingCount() < remainingCount);
    }

    /**
     * Consumes {@code keyword}, unless it is the name of the next field, as in {@code weight
     * NUMERIC}.
     */
    private boolean acceptValueOption(String keyword) {
        return FIELD_NAME_SUCCESSORS.stream().noneMatch(arguments::isAfterNext)
                && arguments.accept(keyword);
    }

    private Bytes parseValue(String keyword) {
        if (!arguments.hasNext()) {
            throw SearchError.PARSE_ARGS.create(keyword + " requires an argument");
        }
        return arguments.nextBytes(keyword);
    }
}
