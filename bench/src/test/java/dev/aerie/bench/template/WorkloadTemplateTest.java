package dev.aerie.bench.template;

import static dev.aerie.bench.data.DataStrings.formatMember;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.bench.client.RequestBuffer;
import dev.aerie.bench.workload.IndexSampler;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WorkloadTemplateTest {
    @Test
    void templateIsNamedAfterItsLastCommand() {
        var template = WorkloadTemplate.parse("HSET @hash a b; OBJECT|ENCODING @hash");
        assertThat(template.getCommandName()).isEqualTo("object|encoding");
        assertThat(template.isSupportedBy(Set.of("hset", "object|encoding"))).isTrue();
        assertThat(template.isSupportedBy(Set.of("object|encoding"))).isFalse();
    }

    @Test
    void repeatedGroupScalesWithSizeAndUsesConsecutiveIndexes() {
        int first = new IndexSampler(1).nextUniform(199);
        assertThat(render(WorkloadTemplate.parse("A|B @set $count { $index $member } $size"), 200))
                .isEqualTo(
                        decodeText(
                                new RequestBuffer()
                                        .add(
                                                "A",
                                                "B",
                                                "set",
                                                2,
                                                first,
                                                formatMember(first),
                                                first + 1,
                                                formatMember(first + 1),
                                                200)));
    }

    @Test
    void templatesAreUniqueAndHaveNoUnknownPlaceholder() throws IOException {
        var catalog = WorkloadCatalog.readResource();
        assertThat(catalog.templates())
                .extracting(WorkloadTemplate::getCommandName)
                .doesNotHaveDuplicates()
                .doesNotContainAnyElementsOf(catalog.skippedCommands());
        assertThat(catalog.templates())
                .allSatisfy(template ->
                        assertThat(render(template, 10)).doesNotContainPattern("[$@][a-z]|[{}]"));
    }

    @Test
    void commandsWithoutTemplateOrSkipLineAreReported() {
        assertThatThrownBy(() ->
                        WorkloadCatalog.readResource()
                                .requireComplete(
                                        List.of("get", "znew", "migrate", "object|help", "anew")))
                .hasMessageEndingWith("no template or skip line for anew, znew");
    }

    private static String render(WorkloadTemplate template, int size) {
        var requests = new RequestBuffer();
        template.createStepRenderer(size, "").render(requests, new IndexSampler(1));
        return decodeText(requests);
    }

    private static String decodeText(RequestBuffer requests) {
        return ISO_8859_1.decode(requests.createView()).toString();
    }
}
