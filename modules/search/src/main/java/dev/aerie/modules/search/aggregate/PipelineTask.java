package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.execution.QueryReplies;
import dev.aerie.modules.search.execution.ResumableTask;
import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.index.DocumentField;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Collects the rows of one reply from a pipeline. It releases the pipeline's memory if it fails.
 */
final class PipelineTask implements ResumableTask {

    /** The rows of one reply, each as alternating property names and values. */
    record Page(
            List<List<PropertyValue>> rows,
            long totalCount,
            List<String> warnings,
            boolean isLast) {}

    private final Pipeline pipeline;
    private final long maxRows;

    private final BiConsumer<Page, Reply> replyWriter;
    private final MemoryPool.Reservation memory;
    private final List<List<PropertyValue>> rows = new ArrayList<>();
    private long rowBytes;
    private boolean isExhausted;

    /** {@code replyWriter} must release the pipeline's memory, unless it keeps that as a cursor. */
    PipelineTask(Pipeline pipeline, long maxRows, BiConsumer<Page, Reply> replyWriter) {
        this.pipeline = pipeline;
        this.maxRows = maxRows;

        this.replyWriter = replyWriter;
        memory = pipeline.getExecution().memory;
    }

    @Override
    public boolean runSlice(Db db, WorkBudget budget) {
        long initialBytes = memory.getBytes();
        boolean isComplete = collectRows(db, budget);
        db.reserveMemory(Math.max(memory.getBytes() - initialBytes, 0));
        return isComplete;
    }

    private boolean collectRows(Db db, WorkBudget budget) {
        while (!isExhausted && rows.size() < maxRows) {
            Row row =
                    budget.spend(Stage.ROW_COST)
                            ? pipeline.stages().getLast().next(db, budget)
                            : Row.PAUSED;
            if (row == Row.PAUSED) {
                return false;
            } else if (row == null) {
                isExhausted = true;
            } else {
                addRow(row, budget);
            }
        }
        return true;
    }

    private void addRow(Row row, WorkBudget budget) {
        List<PropertyValue> properties = pipeline.layout().listProperties(row);
        long bytes = row.estimateBytes();
        memory.add(bytes);
        rowBytes += bytes;
        if (pipeline.getExecution().format != DocumentField.Format.EXPANDED) {
            // Formatting is the slow part of the reply, which is written without a pause.
            properties.replaceAll(value ->
                    value instanceof PropertyValue.Numeric
                            ? PropertyValue.of(value.toText())
                            : value);
        }
        budget.spend((long) Stage.ROW_COST * properties.size());
        rows.add(properties);
    }

    @Override
    public void writeReply(Db db, Reply reply, boolean hasTimedOut) {
        List<String> warnings =
                QueryReplies.listWarnings(
                        hasTimedOut,
                        pipeline.getMatchStages().stream().anyMatch(MatchStage::isTruncated));
        memory.add(-rowBytes);
        replyWriter.accept(
                new Page(rows, pipeline.getExecution().totalCount, warnings, isExhausted), reply);
    }

    @Override
    public void abort() {
        memory.releaseAll();
    }
}
