package dev.aerie.bench.template;

import static dev.aerie.bench.data.DataStrings.formatMember;
import static dev.aerie.bench.data.DataStrings.generateValue;

import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.workload.RenderedWorkload;
import dev.aerie.bench.workload.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A repeatable command sequence, parameterized by dataset size. workload-templates.txt documents
 * the syntax.
 *
 * @param commands the tokens of each command of a step; the last is the command under test
 */
public record WorkloadTemplate(
        List<List<String>> commands, Workload.ExpectedReplies expectedReplies) {
    /** A repeated group is expanded once per this many elements. */
    private static final int ELEMENTS_PER_REPETITION = 100;

    private static final int BATCH_COUNT = 16;

    public static WorkloadTemplate parse(String text) {
        boolean allowsMisses = text.startsWith("?");
        return new WorkloadTemplate(
                Arrays.stream(text.substring(allowsMisses ? 1 : 0).split(";"))
                        .map(command -> List.of(command.strip().split(" +")))
                        .toList(),
                allowsMisses ? Workload.ExpectedReplies.ANY : Workload.ExpectedReplies.HITS);
    }

    /** Returns the name of the command under test, as in COMMAND LIST. */
    public String getCommandName() {
        return getNameOf(commands.getLast());
    }

    /** Returns whether {@code commandNames} contains every command of this template. */
    public boolean isSupportedBy(Set<String> commandNames) {
        return commands.stream().map(WorkloadTemplate::getNameOf).allMatch(commandNames::contains);
    }

    public Dataset createDataset(int size) {
        List<Fixture> fixtures = getFixtures();
        return new Dataset(
                size,
                (out, from, to) ->
                        fixtures.forEach(fixture -> fixture.getGenerator().render(out, from, to)));
    }

    /**
     * Creates the workload, with {@code stepsPerBatch} steps per pipeline. {@code dataset} must
     * already be loaded on {@code server}.
     */
    public Workload createWorkload(ServerProcess server, Dataset dataset, int stepsPerBatch)
            throws IOException {
        String dumpPayload =
                streamTokens().anyMatch("$dump"::equals)
                        ? server.call("DUMP " + getFixtures().getFirst().getArgument(0))
                        : "";
        return new Workload(
                        getCommandName(),
                        dataset,
                        createStepRenderer(dataset.itemCount(), dumpPayload))
                .withStepCount(BATCH_COUNT * stepsPerBatch)
                .withDepth(stepsPerBatch * commands.size())
                .withConnectionCount(1)
                .withExpectedReplies(expectedReplies);
    }

    RenderedWorkload.StepRenderer createStepRenderer(int size, String dumpPayload) {
        int repetitionCount = Math.ceilDiv(size, ELEMENTS_PER_REPETITION);
        return (out, sampler) -> {
            int firstIndex = sampler.nextUniform(size - repetitionCount + 1);
            var placeholders = new Placeholders(size, repetitionCount, dumpPayload);
            commands.forEach(
                    command -> out.add(placeholders.expand(command, firstIndex).toArray()));
        };
    }

    private record Placeholders(int size, int repetitionCount, String dumpPayload) {
        List<Object> expand(List<String> tokens, int index) {
            int openIndex = tokens.indexOf("{");
            if (openIndex < 0) {
                return tokens.stream().flatMap(token -> expand(token, index)).toList();
            }
            int closeIndex = tokens.indexOf("}");
            var arguments = new ArrayList<>(expand(tokens.subList(0, openIndex), index));
            for (int i = 0; i < repetitionCount; i++) {
                arguments.addAll(expand(tokens.subList(openIndex + 1, closeIndex), index + i));
            }
            arguments.addAll(expand(tokens.subList(closeIndex + 1, tokens.size()), index));
            return arguments;
        }

        private Stream<Object> expand(String token, int index) {
            if (token.contains("|")) {
                return Arrays.stream(token.split("\\|"));
            }
            return Stream.of(
                    switch (token) {
                        case "$size" -> size;
                        case "$count" -> repetitionCount;
                        case "$index" -> index;
                        case "$last" -> index + repetitionCount - 1;
                        case "$id" -> index + 1;
                        case "$member" -> formatMember(index);
                        case "[$member" -> "[" + formatMember(index);
                        case "[$new" -> "[" + formatMember(2 * size + index);
                        case "$new" -> formatMember(2 * size + index);
                        case "$value" -> generateValue(index, DataGenerator.VALUE_BYTES);
                        case "$dump" -> dumpPayload;
                        default ->
                                token.startsWith("@")
                                        ? parseFixture(token).getArgument(index)
                                        : token;
                    });
        }
    }

    private List<Fixture> getFixtures() {
        return streamTokens()
                .filter(token -> token.startsWith("@"))
                .map(WorkloadTemplate::parseFixture)
                .distinct()
                .toList();
    }

    private Stream<String> streamTokens() {
        return commands.stream().flatMap(List::stream);
    }

    private static Fixture parseFixture(String token) {
        return Fixture.valueOf(token.substring(1).toUpperCase(Locale.ROOT));
    }

    private static String getNameOf(List<String> command) {
        return command.getFirst().toLowerCase(Locale.ROOT);
    }
}
