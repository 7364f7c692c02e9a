package dev.aerie.redis.core.info;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InfoTest {
    private final InfoRegistry info = new InfoRegistry();

    @Test
    void keepsRedisSectionOrderRegardlessOfRegistrationOrder() {
        info.section("extra", fields -> fields.add("a:b", "c\r\nd"));
        info.section("stats", fields -> fields.add("ours", 0.5).add("keyspace_misses", 2));
        info.section("server", fields -> fields.add("hz", 10));
        info.counter("stats", "keyspace_hits").add(3);
        assertThat(info.render(List.of()).replace("\r\n", "|"))
                .isEqualTo(
                        "# Server|hz:10||# Stats|keyspace_hits:3|keyspace_misses:2|ours:0.50||# Extra|a_b:c__d|");
    }

    @ParameterizedTest
    @CsvSource({
        "default, # CPU",
        "commandstats, # Commandstats",
        "all, # CPU# Commandstats",
        "x, ''"
    })
    void showsTheRequestedSections(String requested, String titles) {
        info.section("commandstats", _ -> {});
        info.section("cpu", _ -> {});
        assertThat(info.render(List.of(requested)).replace("\r\n", "")).isEqualTo(titles);
    }

    @ParameterizedTest
    @CsvSource({"0, 0B", "1023, 1023B", "1536, 1.50K", "1048576, 1.00M", "5368709120, 5.00G"})
    void formatsHumanReadableSizes(long bytes, String shown) {
        info.section("memory", fields -> fields.addBytes("m", bytes));
        assertThat(info.render(List.of())).endsWith("m:" + bytes + "\r\nm_human:" + shown + "\r\n");
    }

    @Test
    void aResetZeroesSharedCountersAndRunsActions() {
        Counter hits = info.counter("stats", "hits");
        info.onReset(() -> info.counter("stats", "hits").increment());
        hits.add(5);
        info.resetStatistics();
        assertThat(hits.get()).isEqualTo(1);
    }
}
