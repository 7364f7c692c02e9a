package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.execution.QueryReplies;
import dev.aerie.modules.search.query.QueryNode;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** The measurements of one FT.PROFILE. The query's tree is reported without per-node counters. */
final class Profile {
    /** A stage's own time, without that of the stages before it. */
    record Measurement(String name, long elapsedNanos, long rowCount) {}

    private final Clock clock;
    private final boolean isLimited;
    private final long startNanos;
    private long parsingNanos;

    /** If {@code isLimited}, the alternatives of a union are counted instead of listed. */
    Profile(Clock clock, boolean isLimited) {
        this.clock = clock;
        this.isLimited = isLimited;
        startNanos = clock.nanoTime();
    }

    void endParsing() {
        parsingNanos = clock.nanoTime() - startNanos;
    }

    /** Returns the time since {@link #endParsing}. */
    long getExecutionNanos() {
        return clock.nanoTime() - startNanos - parsingNanos;
    }

    /**
     * Writes the reply of FT.SEARCH or FT.AGGREGATE through {@code resultWriter}, and a profile.
     */
    static void writeWithResults(Reply reply, Runnable resultWriter, Runnable profileWriter) {
        if (reply.isResp3()) {
            reply.map(2);
            reply.status("Results");
        } else {
            reply.array(2);
        }
        resultWriter.run();
        if (reply.isResp3()) {
            reply.status("Profile");
        }
        profileWriter.run();
    }

    void write(Pipeline pipeline, List<String> warnings, Reply reply) {
        var measurements = new ArrayList<Measurement>();
        var inputNanos = new ArrayDeque<Long>(); // one for each branch that has not been merged yet
        for (Stage stage : pipeline.stages()) {
            long ownNanos = stage.getElapsedNanos();
            for (int i = stage instanceof MatchStage ? 0 : stage instanceof FusionStage ? 2 : 1;
                    i > 0;
                    i--) {
                ownNanos -= inputNanos.pop();
            }
            inputNanos.push(stage.getElapsedNanos());
            measurements.add(
                    new Measurement(stage.getProfileName(), ownNanos, stage.getRowCount()));
        }
        List<QueryNode> queries =
                pipeline.getMatchStages().stream().map(MatchStage::getQuery).toList();
        write(
                queries.size() == 1 ? queries.getFirst() : new QueryNode.Union(queries),
                measurements,
                warnings,
                reply);
    }

    void write(
            QueryNode query, List<Measurement> measurements, List<String> warnings, Reply reply) {
        reply.map(2);
        reply.status("Shards");
        reply.array(1);
        reply.map(5);
        writeMillis("Total profile time", clock.nanoTime() - startNanos, reply);
        writeMillis("Parsing time", parsingNanos, reply);
        reply.status("Warning");
        QueryReplies.writeWarnings(warnings.isEmpty() ? List.of("None") : warnings, reply);
        reply.status("Iterators profile");
        writeNode(query, reply);
        reply.status("Result processors profile");
        reply.array(measurements.size());
        for (Measurement measurement : measurements) {
            reply.map(3);
            reply.status("Type");
            reply.status(measurement.name());
            writeMillis("Time", measurement.elapsedNanos(), reply);
            reply.status("Results processed");
            reply.integer(measurement.rowCount());
        }
        reply.status("Coordinator");
        reply.map(0);
    }

    private void writeNode(QueryNode node, Reply reply) {
        List<QueryNode> children = node.getChildren();
        if (node instanceof QueryNode.InFields || node instanceof QueryNode.Attributed) {
            writeNode(children.getFirst(), reply);
            return;
        }
        reply.map(node instanceof QueryNode.Term || !children.isEmpty() ? 2 : 1);
        reply.status("Type");
        reply.status(getTypeName(node));
        if (node instanceof QueryNode.Term(Bytes text)) {
            reply.status("Term");
            reply.bulk(text);
        } else if (isLimited && node instanceof QueryNode.Union) {
            reply.status("Child iterators");
            reply.status("The number of iterators in the union is " + children.size());
        } else if (!children.isEmpty()) {
            reply.status("Child iterators");
            reply.array(children.size());
            children.forEach(child -> writeNode(child, reply));
        }
    }

    private static String getTypeName(QueryNode node) {
        return switch (node) {
            case QueryNode.All _ -> "WILDCARD";
            case QueryNode.Nothing _ -> "EMPTY";
            case QueryNode.Intersection _, QueryNode.Phrase _ -> "INTERSECT";
            case QueryNode.Union _, QueryNode.Pattern _, QueryNode.Fuzzy _ -> "UNION";
            case QueryNode.Not _ -> "NOT";
            case QueryNode.Optional _ -> "OPTIONAL";
            case QueryNode.Tags _ -> "TAG";
            case QueryNode.NumericRange _ -> "NUMERIC";
            case QueryNode.GeoRadius _ -> "GEO";
            case QueryNode.GeoShape _ -> "GEO-SHAPE";
            case QueryNode.Missing _ -> "MISSING";
            case QueryNode.Keys _ -> "ID-LIST";
            case QueryNode.Knn _, QueryNode.VectorRange _ -> "VECTOR";
            default -> "TEXT";
        };
    }

    private static void writeMillis(String name, long nanos, Reply reply) {
        reply.status(name);
        reply.number(nanos / 1e6);
    }
}
