package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.index.LabelIndex;
import dev.aerie.modules.timeseries.index.LabelMatcher;
import dev.aerie.modules.timeseries.storage.Label;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** TS.QUERYINDEX and TS.QUERYLABELS. They leave out the series that the caller may not read. */
record IndexCommands(SeriesFinder finder) {
    void queryKeys(Call call, Db db, Reply reply) {
        List<LabelMatcher> matchers = LabelMatcher.parseAll(call, 1, call.count());
        writeSet(
                reply,
                finder.getCompleteIndex(db).findKeys(matchers).stream()
                        .filter(SeriesFinder.createVisibilityFilter(call, db))
                        .toList());
    }

    void queryLabels(Call call, Db db, Reply reply) {
        boolean listsValues = call.is(1, "VALUES");
        if (!listsValues && !call.is(1, "LABELS")) {
            throw SeriesErrors.create("unknown subtype, must be one of LABELS|VALUES");
        }
        int filterIndex = listsValues ? 3 : 2;
        if (call.count() < filterIndex) {
            throw Errors.wrongArity(call.command());
        }
        Predicate<Bytes> isVisible = SeriesFinder.createVisibilityFilter(call, db);
        if (call.count() == filterIndex) {
            LabelIndex index = finder.getCompleteIndex(db);
            writeSet(
                    reply,
                    listsValues
                            ? index.findValues(call.arg(2), isVisible)
                            : index.findNames(isVisible));
            return;
        }
        List<LabelMatcher> matchers = parseFilter(call, filterIndex);
        LabelIndex index = finder.getCompleteIndex(db);
        Stream<Label> labels =
                index.findKeys(matchers).stream()
                        .filter(isVisible)
                        .flatMap(key -> index.getLabels(key).stream());
        Stream<Bytes> strings =
                listsValues
                        ? labels.filter(label -> label.name().equals(call.arg(2))).map(Label::value)
                        : labels.map(Label::name);
        writeSet(reply, strings.collect(Collectors.toCollection(TreeSet::new)));
    }

    private static List<LabelMatcher> parseFilter(Call call, int keywordIndex) {
        if (!call.is(keywordIndex, "FILTER")) {
            throw SeriesErrors.create("unknown argument, expected FILTER");
        }
        if (keywordIndex + 1 == call.count()) {
            throw SeriesErrors.create("FILTER given with no filter expressions");
        }
        return LabelMatcher.parseAll(call, keywordIndex + 1, call.count());
    }

    private static void writeSet(Reply reply, Collection<Bytes> members) {
        reply.set(members.size());
        members.forEach(reply::bulk);
    }
}
