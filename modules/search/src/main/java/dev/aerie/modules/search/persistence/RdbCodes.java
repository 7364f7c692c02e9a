package dev.aerie.modules.search.persistence;

import dev.aerie.modules.hnsw.ElementType;
import dev.aerie.modules.hnsw.Metric;
import dev.aerie.modules.search.schema.FieldOption;
import dev.aerie.modules.search.text.Language;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The codes in RediSearch's RDB encoding of an index. A list gives each element its index as a
 * code.
 */
final class RdbCodes {
    static final int OLDEST_VERSION = 17;
    static final int JSON_PATH_VERSION = 18;
    static final int VECTOR_SIZE_VERSION = 20;
    static final int MULTI_VECTOR_VERSION = 21;
    static final int GEOSHAPE_VERSION = 23;
    static final int INDEX_ALL_VERSION = 24;
    static final int VECTOR_EPSILON_VERSION = 25;
    static final int VECTOR_RERANK_VERSION = 27;
    static final int VECTOR_COMPRESSION_VERSION = 28;
    static final int CURRENT_VERSION = 29;

    static final int INDEX_TERM_OFFSETS = 0x1;
    static final int INDEX_FIELD_FLAGS = 0x2;
    static final int INDEX_CUSTOM_STOP_WORDS = 0x8;
    static final int INDEX_FREQUENCIES = 0x10;
    static final int INDEX_BYTE_OFFSETS = 0x40;
    static final int INDEX_WIDE_SCHEMA = 0x80;
    static final int INDEX_SYNONYMS = 0x100;
    static final int INDEX_TEMPORARY = 0x200;
    static final int INDEX_PHONETIC = 0x400;
    static final int INDEX_SKIP_INITIAL_SCAN = 0x1000;
    static final int INDEX_FIELD_ALIAS = 0x4000;
    static final int INDEX_VECTOR = 0x8000;
    static final int INDEX_SUFFIX_TRIE = 0x10000;
    static final int INDEX_GEOSHAPE = 0x40000;
    static final int INDEX_OMITS_EMPTY = 0x80000;

    static final int TYPE_TEXT = 0x1;
    static final int TYPE_NUMERIC = 0x2;
    static final int TYPE_GEO = 0x4;
    static final int TYPE_TAG = 0x8;
    static final int TYPE_VECTOR = 0x10;
    static final int TYPE_GEOSHAPE = 0x20;

    static final int FIELD_PHONETIC = 0x8;
    static final Map<FieldOption, Integer> FIELD_OPTIONS =
            Map.of(
                    FieldOption.SORTABLE,
                    0x1,
                    FieldOption.NOSTEM,
                    0x2,
                    FieldOption.NOINDEX,
                    0x4,
                    FieldOption.UNF,
                    0x20,
                    FieldOption.WITHSUFFIXTRIE,
                    0x40,
                    FieldOption.INDEXEMPTY,
                    0x100,
                    FieldOption.INDEXMISSING,
                    0x200);

    static final int TAG_CASE_SENSITIVE = 0x1;
    static final int TAG_DEFAULT_FLAGS = 0x6;

    static final int VECTOR_FLAT = 0;
    static final int VECTOR_HNSW = 1;
    static final int VECTOR_TIERED = 2;
    static final int VECTOR_VAMANA = 3;

    static final List<ElementType> ELEMENT_TYPES =
            List.of(
                    ElementType.FLOAT32,
                    ElementType.FLOAT64,
                    ElementType.BFLOAT16,
                    ElementType.FLOAT16,
                    ElementType.INT8,
                    ElementType.UINT8);
    static final List<Metric> METRICS = List.of(Metric.L2, Metric.INNER_PRODUCT, Metric.COSINE);
    static final List<Language> LANGUAGES =
            Pattern.compile("\\s+")
                    .splitAsStream(
                            """
                            ENGLISH ARABIC BASQUE CATALAN CHINESE DANISH DUTCH FINNISH FRENCH GERMAN GREEK HINDI
                            HUNGARIAN ITALIAN INDONESIAN IRISH LITHUANIAN NEPALI NORWEGIAN PORTUGUESE ROMANIAN RUSSIAN
                            SPANISH SWEDISH TAMIL TURKISH ARMENIAN SERBIAN YIDDISH TAGALOG MALAY
                            """)
                    .map(Language::valueOf)
                    .toList();

    private RdbCodes() {}
}
