package dev.aerie.bench.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class ArrivalScheduleTest {
    @Test
    void poissonScheduleIsIndependentOfCurrentTime() {
        ArrivalSchedule schedule = ArrivalSchedule.createPoisson(10_000, 0);
        long oneSecondNanos = 1_000_000_000;
        assertThat(schedule.getScheduledNanos(oneSecondNanos)).isZero();
        int arrivalCount = 0;
        for (; schedule.getScheduledNanos(oneSecondNanos) < oneSecondNanos; schedule.advance()) {
            arrivalCount++;
        }
        assertThat(arrivalCount).isCloseTo(10_000, within(300));
    }
}
