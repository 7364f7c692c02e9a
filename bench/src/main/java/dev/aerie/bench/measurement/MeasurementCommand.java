package dev.aerie.bench.measurement;

import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.measurement.Measurement.Metric;
import dev.aerie.bench.options.CommonOptions;
import dev.aerie.bench.server.MissingFeature;
import dev.aerie.bench.server.ServerSpec;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** The base class of subcommands that run a list of measurements on each server sequentially. */
abstract class MeasurementCommand implements Callable<Integer> {
    @Mixin private CommonOptions options = new CommonOptions();

    abstract List<Measurement> createMeasurements(Scale scale);

    final CommonOptions getOptions() {
        return options;
    }

    @Override
    public final Integer call() throws IOException {
        List<Measurement> selected =
                options.selectByName(createMeasurements(options.getScale()), Measurement::name);
        if (selected.isEmpty()) {
            return 0;
        }
        List<ServerSpec> specs = options.prepareServers();
        var report =
                new MeasurementReport(selected.stream().map(Measurement::name).toList(), specs);
        IO.println(report.formatHeader());
        int exitCode = 0;
        for (Measurement measurement : selected) {
            var results = new LinkedHashMap<ServerSpec, List<Metric>>();
            for (ServerSpec spec : specs) {
                try {
                    spec.runWithErrorContext(
                            () -> results.put(spec, measurement.procedure().measure(spec)));
                } catch (BenchException e) {
                    Optional<String> error = MissingFeature.findError(spec, e);
                    if (error.isPresent()) {
                        System.err.println(
                                measurement.name()
                                        + ": skipped "
                                        + spec.name()
                                        + ": "
                                        + error.get());
                    } else {
                        System.err.println(measurement.name() + " failed: " + e.getMessage());
                        exitCode = 1;
                    }
                }
            }
            report.formatRows(measurement.name(), results).forEach(IO::println);
        }
        return exitCode;
    }
}
