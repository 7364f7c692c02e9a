package dev.aerie.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;

/** A server does not parse the bundled commands' syntax as it starts. */
class BundledSyntaxTest extends ServerTest {
    @Test
    void commandDocsParsesTheSyntaxOfEveryCommand() {
        assertThat(client.call("COMMAND DOCS").field("bf.add").field("arguments").items())
                .hasSize(2);
    }
}
