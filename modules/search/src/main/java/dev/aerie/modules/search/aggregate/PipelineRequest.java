package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.config.SearchSettings;
import dev.aerie.modules.search.query.QueryOptions;

/** The parsed arguments of a command that runs a pipeline. */
abstract sealed class PipelineRequest permits AggregateRequest, HybridRequest {
    final QueryOptions options;
    final AggregatePlan plan;
    boolean isExpanded;

    PipelineRequest(SearchSettings settings, AggregatePlan plan) {
        options = new QueryOptions(settings);
        this.plan = plan;
    }

    abstract Pipeline buildPipeline(PipelineBuilder builder);
}
