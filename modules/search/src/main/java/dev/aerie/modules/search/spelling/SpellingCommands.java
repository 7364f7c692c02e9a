package dev.aerie.modules.search.spelling;

import static dev.aerie.modules.search.syntax.SearchCommands.declare;
import static dev.aerie.modules.search.syntax.SearchCommands.declareQuery;

import dev.aerie.modules.search.execution.SearchContext;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.suggest.Suggestion;
import dev.aerie.modules.search.suggest.SuggestionTrie;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.DatasetLocal;
import dev.aerie.redis.api.host.MemoryAccount;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/** The commands of spelling dictionaries and synonyms, and FT.SPELLCHECK. */
public final class SpellingCommands {
    private final SearchContext context;
    private final DatasetLocal<Dictionaries> dictionaries;

    private SpellingCommands(SearchContext context, DatasetLocal<Dictionaries> dictionaries) {
        this.context = context;
        this.dictionaries = dictionaries;
    }

    public static void install(Registrar registrar, SearchContext context) {
        MemoryAccount memory = registrar.host().getMemoryAccount();
        DatasetLocal<Dictionaries> dictionaries =
                registrar.addDatasetLocal(() -> new Dictionaries(memory), Dictionaries::clear);
        registrar.observeKeyspace(dictionaries, _ -> false);
        registrar.addAuxiliaryData("scdtype00", 1, dictionaries);
        var commands = new SpellingCommands(context, dictionaries);
        registrar.addInCategory(
                "search",
                declare("ft.dictadd", -3, "1.4.0", "Adds terms to a spelling dictionary.")
                        .syntax("dictionary term ...")
                        .flags(Flag.WRITE, Flag.DENYOOM)
                        .tips("dont_cache")
                        .handler(commands::addTerms),
                declare("ft.dictdel", -3, "1.4.0", "Deletes terms from a spelling dictionary.")
                        .syntax("dictionary term ...")
                        .flags(Flag.WRITE)
                        .tips("dont_cache")
                        .handler(commands::deleteTerms),
                declareQuery(
                                "ft.dictdump",
                                2,
                                "1.4.0",
                                "Returns the terms of a spelling dictionary.")
                        .syntax("dictionary")
                        .handler(commands::dumpTerms),
                declareQuery(
                                "ft.spellcheck",
                                -3,
                                "1.4.0",
                                "Suggests corrections for the words of a query.")
                        .syntax(
                                "index query [DISTANCE distance:integer] [TERMS (INCLUDE|EXCLUDE) dictionary] [DIALECT dialect:integer]")
                        .handler(commands::checkSpelling),
                declare("ft.synupdate", -4, "1.2.0", "Adds terms to a group of synonyms.")
                        .syntax("index group-id [SKIPINITIALSCAN] term ...")
                        .flags(Flag.WRITE, Flag.DENYOOM)
                        .tips("dont_cache")
                        .handler(commands::updateSynonyms),
                declareQuery("ft.syndump", 2, "1.2.0", "Returns the synonym groups of each term.")
                        .syntax("index")
                        .handler(commands::dumpSynonyms));
    }

    private void addTerms(Call call, Db db, Reply reply) {
        changeDictionary(
                call,
                reply,
                (trie, term) ->
                        trie.put(new Suggestion(Suggestion.decodeText(term), 1, Bytes.EMPTY)));
    }

    private void deleteTerms(Call call, Db db, Reply reply) {
        changeDictionary(call, reply, (trie, term) -> trie.remove(term.toString()));
    }

    /** Applies {@code change} for each term to a copy, so that an invalid term changes nothing. */
    private void changeDictionary(
            Call call, Reply reply, BiPredicate<SuggestionTrie, Bytes> change) {
        SuggestionTrie trie = dictionaries.get().get(call.arg(1));
        int changedCount = 0;
        for (int i = 2; i < call.count(); i++) {
            changedCount += change.test(trie, call.arg(i)) ? 1 : 0;
        }
        if (changedCount > 0) {
            dictionaries.get().put(call.arg(1), trie);
            call.propagateAsIs();
        }
        reply.integer(changedCount);
    }

    private void dumpTerms(Call call, Db db, Reply reply) {
        SuggestionTrie trie = dictionaries.get().get(call.arg(1));
        reply.set(trie.size());
        trie.forEach(term -> reply.bulk(term.text()));
    }

    private void checkSpelling(Call call, Db db, Reply reply) {
        SearchIndex index = context.openIndex(call, call.arg(1));
        var check =
                new SpellCheck(
                        index,
                        new ArgumentCursor(call, 2),
                        dictionaries.get(),
                        context.getSettings());
        context.run(call, db, reply, index, check.getTimeoutMillis(), check);
    }

    /** Queries expand synonyms, so no document is scanned, with or without SKIPINITIALSCAN. */
    private void updateSynonyms(Call call, Db db, Reply reply) {
        SearchIndex index = context.findIndex(call, call.arg(1));
        index.addSynonyms(
                call.arg(2),
                new ArgumentCursor(call, call.is(3, "SKIPINITIALSCAN") ? 4 : 3).copyRemaining());
        call.propagateAsIs();
        reply.ok();
    }

    private void dumpSynonyms(Call call, Db db, Reply reply) {
        Map<Bytes, Set<Bytes>> groupsByTerm =
                context.findIndex(call, call.arg(1)).getSynonyms().getGroupsByTerm();
        reply.map(groupsByTerm.size());
        groupsByTerm.forEach((term, groupIds) -> {
            reply.bulk(term);
            reply.array(groupIds.size());
            groupIds.forEach(reply::bulk);
        });
    }
}
