package dev.aerie.modules.search.spelling;

import dev.aerie.modules.search.config.SearchSettings;
import dev.aerie.modules.search.execution.ResumableTask;
import dev.aerie.modules.search.execution.TermPattern;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.index.TermDictionary;
import dev.aerie.modules.search.index.TextPosting;
import dev.aerie.modules.search.query.QueryNode;
import dev.aerie.modules.search.query.QueryOptions;
import dev.aerie.modules.search.query.QueryParser;
import dev.aerie.modules.search.storage.BytesTable;
import dev.aerie.modules.search.storage.IdAllocator;
import dev.aerie.modules.search.storage.PostingCursor;
import dev.aerie.modules.search.suggest.Suggestion;
import dev.aerie.modules.search.suggest.SuggestionTrie;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.modules.search.text.CaseFolding;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One FT.SPELLCHECK: the corrections for each word of a query that its index lacks. */
final class SpellCheck implements ResumableTask {
    private static final int MAX_DISTANCE = 4;
    private static final int MAX_DICTIONARIES = 64;

    /**
     * A word of the query, and the numbers of the TEXT fields in which it is sought, or null for
     * all.
     */
    private record Word(Bytes text, @Nullable BitSet fields) {}

    /** The candidates for a misspelled word, each with the number of documents that have it. */
    private record Correction(Word word, Map<Bytes, Integer> documentCounts) {}

    private final SearchIndex index;
    private final QueryOptions options;
    private final List<SuggestionTrie> included = new ArrayList<>();
    private final List<SuggestionTrie> excluded = new ArrayList<>();
    private final Deque<Word> remainingWords = new ArrayDeque<>();
    private final List<Correction> corrections = new ArrayList<>();
    private int maxDistance = 1;

    private @Nullable WordCheck currentCheck;

    /** Parses {@code arguments}, which start at the query. */
    SpellCheck(
            SearchIndex index,
            ArgumentCursor arguments,
            Dictionaries dictionaries,
            SearchSettings settings) {
        this.index = index;
        options = new QueryOptions(settings);
        Bytes query = arguments.nextBytes("query");
        while (arguments.hasNext()) {
            if (arguments.accept("DISTANCE")) {
                maxDistance =
                        (int)
                                arguments.nextLong(
                                        1,
                                        MAX_DISTANCE,
                                        SearchError.PARSE_ARGS,
                                        arguments.hasNext()
                                                ? "bad distance given, distance must be a natural number between 1 to "
                                                        + MAX_DISTANCE
                                                : "DISTANCE arg is given but no DISTANCE comes after");
            } else if (arguments.accept("TERMS")) {
                parseTerms(arguments, dictionaries);
            } else if (Stream.of("DIALECT", "PARAMS", "TIMEOUT").noneMatch(arguments::isNext)
                    || !options.parseOption(arguments)) {
                throw arguments.createUnknownArgumentError("FT.SPELLCHECK");
            }
        }
        collectWords(QueryParser.parse(query, index.getDefinition(), options), null);
    }

    long getTimeoutMillis() {
        return options.getTimeoutMillis();
    }

    private void parseTerms(ArgumentCursor arguments, Dictionaries dictionaries) {
        if (arguments.getRemainingCount() < 2) {
            throw new CommandException("TERM arg is given but no TERM params comes after");
        }
        boolean isIncluded = arguments.accept("INCLUDE");
        if (!isIncluded && !arguments.accept("EXCLUDE")) {
            throw new CommandException("bad format, exclude/include operation was not given");
        }
        Bytes name = arguments.nextBytes("TERMS");
        SuggestionTrie dictionary = dictionaries.get(name);
        if (dictionary.size() == 0) {
            throw new CommandException("Dict does not exist: %.256s".formatted(name.toLatin1()));
        }
        if (included.size() + excluded.size() == MAX_DICTIONARIES) {
            throw SearchError.LIMIT_OVER.create("More than " + MAX_DICTIONARIES + " TERMS options");
        }
        (isIncluded ? included : excluded).add(dictionary);
    }

    private void collectWords(QueryNode node, @Nullable BitSet fields) {
        switch (node) {
            case QueryNode.Term(Bytes text) -> remainingWords.add(new Word(text, fields));
            case QueryNode.Phrase(List<Bytes> words) ->
                    words.forEach(text -> remainingWords.add(new Word(text, fields)));
            case QueryNode.InFields inFields ->
                    collectWords(inFields.child(), index.getTextFieldNumbers(inFields.fields()));
            default -> node.getChildren().forEach(child -> collectWords(child, fields));
        }
    }

    @Override
    public boolean runSlice(Db db, WorkBudget budget) {
        while (currentCheck != null || !remainingWords.isEmpty()) {
            if (currentCheck == null) {
                Word word = remainingWords.removeFirst();
                boolean isKnown =
                        index.getTerms().find(word.text()) != BytesTable.ABSENT
                                || excluded.stream()
                                        .anyMatch(dictionary ->
                                                dictionary.containsIgnoringCase(
                                                        word.text().toString()));
                currentCheck = isKnown ? null : new WordCheck(word);
            } else if (!currentCheck.checkNextCandidate(db, budget)) {
                corrections.add(currentCheck.correction);
                currentCheck = null;
            }
            if (!budget.spend(2)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void writeReply(Db db, Reply reply, boolean hasTimedOut) {
        if (reply.isResp3()) {
            reply.map(1);
            reply.status("results");
            reply.map(corrections.size());
        } else {
            reply.array(corrections.size());
        }
        for (Correction correction : corrections) {
            if (!reply.isResp3()) {
                reply.array(3);
                reply.status("TERM");
            }
            reply.bulk(correction.word().text());
            reply.array(correction.documentCounts().size());
            correction.documentCounts().entrySet().stream()
                    .sorted(Map.Entry.<Bytes, Integer>comparingByValue().reversed())
                    .forEachOrdered(
                            entry -> writeCandidate(entry.getKey(), entry.getValue(), reply));
        }
    }

    private void writeCandidate(Bytes candidate, int documentCount, Reply reply) {
        double score = (double) documentCount / Math.max(1, index.getDocuments().size());
        if (reply.isResp3()) {
            reply.map(1);
            reply.bulk(candidate);
            reply.number(score);
        } else {
            reply.array(2);
            reply.number(score);
            reply.bulk(candidate);
        }
    }

    /** The scan of the index's terms and then of the included dictionaries, for one word. */
    private final class WordCheck {
        private final Correction correction;
        private final TermPattern pattern;
        private final TermDictionary.Scan terms = index.getTerms().scanAll();
        private final Deque<Iterator<Suggestion>> dictionaries = new ArrayDeque<>();
        private final BytesView view = new BytesView();

        WordCheck(Word word) {
            correction = new Correction(word, new TreeMap<>());
            pattern = new TermPattern(word.text(), maxDistance);
            included.forEach(dictionary -> dictionaries.add(dictionary.iterator()));
        }

        /** Returns false if no candidate remains. */
        boolean checkNextCandidate(Db db, WorkBudget budget) {
            int termId = terms.next();
            if (termId != IdAllocator.END) {
                Bytes term = index.getTerms().getTerm(termId, view);
                if (pattern.matches(term, budget) && occursInFields(termId, budget)) {
                    addCandidate(term.copy(), index.getTerms().getDocumentCount(termId), db);
                }
            } else if (dictionaries.isEmpty()) {
                return false;
            } else if (dictionaries.getFirst().hasNext()) {
                Bytes term = Bytes.of(dictionaries.getFirst().next().text());
                if (pattern.matches(CaseFolding.toLowerCase(term), budget)) {
                    addCandidate(term, 0, db);
                }
            } else {
                dictionaries.removeFirst();
            }
            return true;
        }

        private void addCandidate(Bytes term, int documentCount, Db db) {
            db.reserveMemory(96L + term.length());
            correction.documentCounts().putIfAbsent(term, documentCount);
        }

        private boolean occursInFields(int termId, WorkBudget budget) {
            BitSet fields = correction.word().fields();
            if (fields == null) {
                return true;
            }
            int fieldMask = TextPosting.getFieldBits(fields);
            var postings = new PostingCursor();
            index.getTerms().openPostings(termId, postings);
            for (int document = postings.seek(0);
                    document != IdAllocator.END;
                    document = postings.seek(document + 1)) {
                budget.spend(1);
                if ((postings.getPayload() & fieldMask) != 0) {
                    return true;
                }
            }
            return false;
        }
    }
}
