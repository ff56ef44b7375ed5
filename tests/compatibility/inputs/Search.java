// Lucene: builds a memory-mapped index, merges it and searches it.
import java.nio.file.*;
import java.util.Random;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;
import org.apache.lucene.util.IOUtils;

public class Search {
    public static void main(String[] args) throws Exception {
        String[] words = "red green blue quick lazy brown fox dog jumps over under river".split(" ");
        Random random = new Random(1);
        try (Directory directory = new MMapDirectory(Path.of("index"))) {
            IndexWriterConfig config = new IndexWriterConfig().setMergePolicy(new LogDocMergePolicy());
            try (IndexWriter writer = new IndexWriter(directory, config.setMaxBufferedDocs(200))) {
                for (int id = 0; id < 3000; id++) {
                    StringBuilder text = new StringBuilder();
                    random.ints(8, 0, words.length).forEach(word -> text.append(words[word]).append(' '));
                    Document document = new Document();
                    document.add(new TextField("text", text.toString(), Field.Store.YES));
                    writer.addDocument(document);
                }
                writer.forceMerge(1);
            }
            try (DirectoryReader reader = DirectoryReader.open(directory)) {
                IndexSearcher searcher = new IndexSearcher(reader);
                Query query = new QueryParser("text", new StandardAnalyzer()).parse("\"quick fox\" rivr~ -lazy gr*");
                for (ScoreDoc hit : searcher.search(query, 5).scoreDocs) {
                    System.out.println(hit.score + " " + searcher.doc(hit.doc).get("text"));
                }
            }
        }
        IOUtils.rm(Path.of("index"));
    }
}
