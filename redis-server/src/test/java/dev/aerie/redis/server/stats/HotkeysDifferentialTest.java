package dev.aerie.redis.server.stats;

import dev.aerie.redis.testkit.differential.DifferentialTest;
import dev.aerie.redis.testkit.differential.Workload;

class HotkeysDifferentialTest extends DifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of("SET $key $value\nMGET $key...")
                .since(
                        "8.12",
                        workload ->
                                workload.addAll(
                                        """
                                        3* HOTKEYS START METRICS (1 $metric|2 $metric $metric|{0..3} $metric...) [$option...]
                                        2* HOTKEYS STOP
                                        HOTKEYS RESET
                                        HOTKEYS GET => kind
                                        """))
                .define("metric", "CPU|NET|net|other")
                .define(
                        "option",
                        "COUNT {0..65}|DURATION (0|-1|1000000|1000001)|SAMPLE {0..9}|SLOTS 1 0");
    }
}
