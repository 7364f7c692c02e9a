package dev.aerie.modules.timeseries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;

/** A server test with assertions on {@linkplain Replies condensed replies}. */
abstract class SeriesTest extends ServerTest {
    final void assertReply(String command, String expected) {
        assertThat(Replies.call(client, command)).as(command).isEqualTo(expected);
    }

    final void assertInfo(String key, String field, Object expected) {
        assertThat(Replies.getInfo(client, key, field)).as(field).isEqualTo(expected.toString());
    }

    final void addSamples(String key, String... samples) {
        Replies.addSamples(client, key, samples);
    }
}
