package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.storage.Label;
import dev.aerie.modules.timeseries.syntax.Arguments;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * WITHLABELS or SELECTED_LABELS: the labels that a reply has for each series.
 *
 * @param names the selected names, or null for all labels
 */
record LabelSelection(@Nullable List<Bytes> names) {
    static final LabelSelection ALL = new LabelSelection(null);
    static final String SYNTAX = "[WITHLABELS|SELECTED_LABELS label...]";

    private static final int MAX_NAMES = 50;

    /** The keywords that end the list of names. */
    private static final List<String> KEYWORDS =
            List.of(
                    "WITHLABELS",
                    "AGGREGATION",
                    "LIMIT",
                    "GROUPBY",
                    "REDUCE",
                    "FILTER",
                    "FILTER_BY_VALUE",
                    "FILTER_BY_TS",
                    "COUNT",
                    "EXCLUDEEMPTY");

    static LabelSelection parse(Args args) {
        boolean selectsAll = Arguments.find(args, "WITHLABELS", 1) != Arguments.ABSENT;
        int keywordIndex = Arguments.find(args, "SELECTED_LABELS", 1);
        if (keywordIndex == Arguments.ABSENT) {
            return selectsAll ? ALL : new LabelSelection(List.of());
        }
        if (selectsAll) {
            throw SeriesErrors.create("cannot accept WITHLABELS and SELECT_LABELS together");
        }
        List<Bytes> names =
                IntStream.range(keywordIndex + 1, args.count())
                        .mapToObj(args::arg)
                        .takeWhile(name -> KEYWORDS.stream().noneMatch(name::is))
                        .toList();
        if (names.size() > MAX_NAMES) {
            throw SeriesErrors.create("reached max size for SELECT_LABELS");
        }
        if (names.isEmpty()) {
            throw SeriesErrors.create("SELECT_LABELS should have at least 1 parameter");
        }
        return new LabelSelection(names);
    }

    void write(Reply reply, Blocks series) {
        write(reply, names != null && names.isEmpty() ? List.of() : Label.readAll(series));
    }

    /** Writes a map, or in RESP2 an array of pairs. A selected name matches in any letter case. */
    void write(Reply reply, List<Label> labels) {
        int count = names == null ? labels.size() : names.size();
        if (reply.isResp3()) {
            reply.map(count);
        } else {
            reply.array(count);
        }
        if (names == null) {
            labels.forEach(label -> writePair(reply, label.name(), label.value()));
            return;
        }
        for (Bytes name : names) {
            labels.stream()
                    .filter(label -> equalsIgnoringCase(label.name(), name))
                    .findFirst()
                    .ifPresentOrElse(
                            label -> writePair(reply, label.name(), label.value()),
                            () -> writePair(reply, name, null));
        }
    }

    private static boolean equalsIgnoringCase(Bytes first, Bytes second) {
        return first.length() == second.length()
                && IntStream.range(0, first.length())
                        .allMatch(
                                i -> toLowerCase(first.byteAt(i)) == toLowerCase(second.byteAt(i)));
    }

    private static int toLowerCase(byte symbol) {
        return symbol >= 'A' && symbol <= 'Z' ? symbol - 'A' + 'a' : symbol;
    }

    private static void writePair(Reply reply, Bytes name, @Nullable Bytes value) {
        if (!reply.isResp3()) {
            reply.array(2);
        }
        reply.bulk(name);
        if (value == null) {
            reply.nullValue();
        } else {
            reply.bulk(value);
        }
    }
}
