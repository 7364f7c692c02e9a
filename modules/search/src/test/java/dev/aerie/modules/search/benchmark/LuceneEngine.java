package dev.aerie.modules.search.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.DoubleField;
import org.apache.lucene.document.Field.Store;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TopDocs;
import org.apache.lucene.search.TopScoreDocCollectorManager;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.BytesRef;

/**
 * Lucene in this process and in memory. It reopens its reader before a search that follows a write.
 */
final class LuceneEngine implements Engine {
    private final IndexWriter writer;
    private IndexSearcher searcher;
    private boolean isStale;
    private long matchCount;

    LuceneEngine() throws IOException {
        var config =
                new IndexWriterConfig(new WhitespaceAnalyzer())
                        .setMergeScheduler(new SerialMergeScheduler())
                        .setUseCompoundFile(false);
        writer = new IndexWriter(new ByteBuffersDirectory(), config);
        searcher = new IndexSearcher(DirectoryReader.open(writer));
    }

    @Override
    public void write(Corpus.Product product) throws IOException {
        writer.updateDocument(
                new Term("key", product.getKey()),
                List.of(
                        new StringField("key", product.getKey(), Store.NO),
                        new BinaryDocValuesField("key", new BytesRef(product.getKey())),
                        new StringField("tag", product.tag(), Store.NO),
                        new DoubleField("price", product.price(), Store.NO),
                        new TextField("text", product.text(), Store.NO)));
        isStale = true;
    }

    @Override
    public void search(Corpus.Search search) throws IOException {
        reopenReader();
        var query = new BooleanQuery.Builder();
        if (search.tag() != null) {
            query.add(new TermQuery(new Term("tag", search.tag())), Occur.MUST);
        }
        if (search.word() != null) {
            query.add(new TermQuery(new Term("text", search.word())), Occur.MUST);
        }
        if (search.maxPrice() >= 0) {
            query.add(
                    DoubleField.newRangeQuery("price", search.minPrice(), search.maxPrice()),
                    Occur.FILTER);
        }
        TopDocs top =
                searcher.search(
                        query.build(), new TopScoreDocCollectorManager(10, Integer.MAX_VALUE));
        List<LeafReaderContext> leaves = searcher.getIndexReader().leaves();
        for (ScoreDoc hit : top.scoreDocs) {
            LeafReaderContext leaf = leaves.get(ReaderUtil.subIndex(hit.doc, leaves));
            BinaryDocValues keys = leaf.reader().getBinaryDocValues("key");
            if (!keys.advanceExact(hit.doc - leaf.docBase) || keys.binaryValue().length == 0) {
                throw new IllegalStateException("Document " + hit.doc + " has no key");
            }
        }
        matchCount += top.totalHits.value();
    }

    @Override
    public long finish() throws IOException {
        reopenReader();
        long count = matchCount;
        matchCount = 0;
        return count;
    }

    @Override
    public void optimize() throws IOException {
        writer.forceMerge(1);
        isStale = true;
        reopenReader();
    }

    @Override
    public Duration getCpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    private void reopenReader() throws IOException {
        var reader = (DirectoryReader) searcher.getIndexReader();
        DirectoryReader reopened = isStale ? DirectoryReader.openIfChanged(reader) : null;
        isStale = false;
        if (reopened != null) {
            reader.close();
            searcher = new IndexSearcher(reopened);
        }
    }
}
