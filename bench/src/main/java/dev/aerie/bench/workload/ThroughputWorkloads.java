package dev.aerie.bench.workload;

import dev.aerie.bench.data.Scale;
import java.util.List;
import java.util.stream.Stream;

/** The workloads of the {@code throughput} subcommand. */
public final class ThroughputWorkloads {
    private ThroughputWorkloads() {}

    /** Returns every workload, in execution order. */
    public static List<Workload> createAll(Scale scale) {
        return Stream.of(
                        StringWorkloads.createAll(scale),
                        MixedWorkloads.createAll(scale),
                        new TypeWorkloads(scale).createAll(),
                        CommandFamilyWorkloads.createAll(scale),
                        ArrayWorkloads.createAll(scale),
                        CompressedBitmapWorkloads.createAll(scale),
                        MemberWorkloads.createAll(scale),
                        JsonWorkloads.createAll(scale),
                        ServerWorkloads.createAll(scale),
                        ProbabilisticWorkloads.createAll(scale),
                        TimeSeriesWorkloads.createAll(scale),
                        LuaWorkloads.createAll(scale))
                .flatMap(List::stream)
                .toList();
    }
}
