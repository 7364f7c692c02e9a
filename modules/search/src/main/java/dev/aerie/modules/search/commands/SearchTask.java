package dev.aerie.modules.search.commands;

import dev.aerie.modules.search.execution.MatchBatch;
import dev.aerie.modules.search.execution.MatchStream;
import dev.aerie.modules.search.execution.QueryReplies;
import dev.aerie.modules.search.execution.ResumableTask;
import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.index.DocumentField;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.query.Scorer;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One FT.SEARCH: it ranks all matches, and then loads the requested page. */
public final class SearchTask implements ResumableTask {
    private static final int UNITS_PER_HIT = 20;
    private static final int BYTES_PER_HIT = 64;

    /** One result of the reply. */
    private record Row(
            Bytes key, TopHits.Hit hit, @Nullable Bytes payload, List<PropertyValue> content) {}

    private final SearchIndex index;
    private final SearchArguments arguments;
    private final MatchStream stream;
    private final TopHits hits;
    private final @Nullable HitSorter sorter;
    private final @Nullable ContentLoader loader;

    /** The page, from its last row to its first. */
    private final List<Row> rows = new ArrayList<>();

    private long matchCount;
    private double maxScore;
    private int batchIndex = -1;
    private boolean isRanked;

    /** Validates {@code arguments}, or throws a {@link CommandException}. */
    public SearchTask(SearchIndex index, SearchArguments arguments, boolean isResp3) {
        this.index = index;
        this.arguments = arguments;
        var format =
                DocumentField.Format.select(
                        arguments.isExpanded, arguments.options.getDialect(), isResp3);
        boolean needsScores =
                arguments.count > 0 && (arguments.sortName == null || arguments.withScores);
        stream = new MatchStream(index, arguments.query, arguments.options, needsScores);
        sorter =
                arguments.sortName == null
                        ? null
                        : new HitSorter(
                                index, stream, arguments.sortName, arguments.options.getDialect());
        hits =
                new TopHits(
                        Math.min(arguments.offset, Integer.MAX_VALUE)
                                + Math.min(arguments.count, Integer.MAX_VALUE),
                        sorter != null,
                        arguments.isDescending);
        loader = arguments.hasContent ? new ContentLoader(index, arguments, stream, format) : null;
    }

    /** Returns the number of matches so far. */
    public long getMatchCount() {
        return matchCount;
    }

    @Override
    public boolean runSlice(Db db, WorkBudget budget) {
        return rankMatches(db, budget) && loadRows(db, budget);
    }

    private boolean rankMatches(Db db, WorkBudget budget) {
        while (!isRanked) {
            if (batchIndex < 0) {
                MatchStream.Step step = stream.nextBatch(budget);
                if (step != MatchStream.Step.MATCH) {
                    isRanked = step == MatchStream.Step.END;
                    return isRanked;
                }
                countBatch(stream.getBatch());
            }
            int hitCount = hits.size();
            if (arguments.count > 0 && sorter == null) {
                budget.spend((long) UNITS_PER_HIT * hits.addAll(stream.getBatch()));
            } else if (arguments.count > 0 && sorter != null && !sortBatch(db, sorter, budget)) {
                return false;
            }
            db.reserveMemory((long) BYTES_PER_HIT * (hits.size() - hitCount));
        }
        return true;
    }

    private void countBatch(MatchBatch batch) {
        matchCount += batch.size();
        for (int i = 0;
                arguments.options.getScorer() == Scorer.BM25STD_NORM && i < batch.size();
                i++) {
            maxScore = Math.max(maxScore, batch.getScore(i));
        }
    }

    /** Reading a sort value may be slow, so this can pause at {@link #batchIndex}. */
    private boolean sortBatch(Db db, HitSorter values, WorkBudget budget) {
        MatchBatch batch = stream.getBatch();
        for (batchIndex = Math.max(batchIndex, 0); batchIndex < batch.size(); batchIndex++) {
            if (!budget.spend(2)) {
                return false;
            }
            int document = batch.getDocument(batchIndex);
            if (stream.isCurrent(document, budget)) {
                hits.add(
                        document,
                        batch.getScore(batchIndex),
                        values.readValue(db, document, budget));
            } else {
                matchCount--;
            }
        }
        batchIndex = -1;
        return true;
    }

    private boolean loadRows(Db db, WorkBudget budget) {
        while (hits.size() > arguments.offset) {
            if (!budget.spend(UNITS_PER_HIT)) {
                return false;
            }
            TopHits.Hit hit = hits.removeWorst();
            Row row = stream.isCurrent(hit.document(), budget) ? loadRow(db, hit, budget) : null;
            if (row == null) {
                matchCount--;
            } else {
                rows.add(row);
            }
        }
        return true;
    }

    private @Nullable Row loadRow(Db db, TopHits.Hit hit, WorkBudget budget) {
        Bytes key = index.getKey(hit.document());
        Bytes payload =
                arguments.withPayloads ? index.getDocuments().getPayload(hit.document()) : null;
        payload = payload == null ? null : payload.copy();
        db.reserveMemory(BYTES_PER_HIT + key.length() + (payload == null ? 0L : payload.length()));
        List<PropertyValue> content =
                loader == null ? List.of() : loader.load(db, hit.document(), key, budget);
        return content == null ? null : new Row(key, hit, payload, content);
    }

    @Override
    public void writeReply(Db db, Reply reply, boolean hasTimedOut) {
        if (hasTimedOut) {
            var _ = loadRows(db, new WorkBudget(Long.MAX_VALUE));
        }
        int elementsPerRow =
                1
                        + (arguments.withScores ? 1 : 0)
                        + (arguments.withPayloads ? 1 : 0)
                        + (arguments.withSortKeys ? 1 : 0)
                        + (arguments.hasContent ? 1 : 0);
        if (!reply.isResp3()) {
            reply.array(1 + (long) rows.size() * elementsPerRow);
            reply.integer(matchCount);
            rows.reversed().forEach(row -> writeRow(row, reply));
            return;
        }
        QueryReplies.writeResultMap(
                rows.reversed(),
                elementsPerRow,
                row -> writeRow(row, reply),
                arguments.isExpanded,
                matchCount,
                listWarnings(hasTimedOut),
                reply);
    }

    public List<String> listWarnings(boolean hasTimedOut) {
        return QueryReplies.listWarnings(hasTimedOut, stream.isTruncated());
    }

    private void writeRow(Row row, Reply reply) {
        writeLabel("id", reply);
        reply.bulk(row.key());
        if (arguments.withScores) {
            writeLabel("score", reply);
            reply.number(maxScore > 0 ? row.hit().score() / maxScore : row.hit().score());
        }
        if (arguments.withPayloads) {
            writeLabel("payload", reply);
            writeOptional(row.payload(), reply);
        }
        if (arguments.withSortKeys) {
            writeLabel("sortkey", reply);
            writeOptional(HitSorter.formatSortKey(row.hit().sortValue()), reply);
        }
        if (arguments.hasContent) {
            writeLabel("extra_attributes", reply);
            reply.map(row.content().size() / 2);
            row.content().forEach(value -> value.writeTo(reply, arguments.isExpanded));
        }
    }

    private static void writeLabel(String label, Reply reply) {
        if (reply.isResp3()) {
            reply.status(label);
        }
    }

    private static void writeOptional(@Nullable Bytes value, Reply reply) {
        if (value == null) {
            reply.nullValue();
        } else {
            reply.bulk(value);
        }
    }
}
