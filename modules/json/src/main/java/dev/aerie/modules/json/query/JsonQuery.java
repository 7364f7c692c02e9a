package dev.aerie.modules.json.query;

import dev.aerie.modules.json.document.Location;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.path.Evaluation;
import dev.aerie.modules.json.path.JsonPath;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Value;
import java.util.List;

/** A compiled JSONPath or legacy path. It is immutable, and can be evaluated on any document. */
public final class JsonQuery {
    private final JsonPath path;

    private JsonQuery(JsonPath path) {
        this.path = path;
    }

    /**
     * Compiles {@code path}.
     *
     * @throws dev.aerie.redis.api.CommandException if it is invalid, or computes a value
     */
    public static JsonQuery compile(String path) {
        JsonPath compiled = JsonPath.compile(Bytes.of(path), new Location(), false);
        compiled.requireSelection();
        return new JsonQuery(compiled);
    }

    /** Returns whether the path has only single names and indexes, and so at most one match. */
    public boolean isSingleValued() {
        return path.getLocation() != null;
    }

    /**
     * Returns the matches in {@code document}, an existing key of {@link JsonDocuments#TYPE}.
     *
     * @throws dev.aerie.redis.api.CommandException if the evaluation exceeds its limits
     */
    public List<JsonMatch> evaluate(Value document) {
        var evaluation = new Evaluation(document.memoryUsage(), _ -> {});
        return JsonMatch.wrapAll(
                path.evaluate(Node.readRoot(document.as(JsonDocuments.TYPE)), evaluation));
    }
}
