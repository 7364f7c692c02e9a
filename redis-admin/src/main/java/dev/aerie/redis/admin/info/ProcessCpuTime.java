package dev.aerie.redis.admin.info;

import dev.aerie.redis.core.info.ProcessStat;
import java.io.IOException;

/** The processor time of this process. It {@code isKnown} only on Linux. */
public record ProcessCpuTime(boolean isKnown, long userMillis, long systemMillis) {
    public static ProcessCpuTime read() {
        try {
            var stat = ProcessStat.readForProcess();
            return new ProcessCpuTime(
                    true,
                    stat.getMillis(ProcessStat.USER_TICKS_FIELD),
                    stat.getMillis(ProcessStat.USER_TICKS_FIELD + 1));
        } catch (IOException _) {
            return new ProcessCpuTime(false, 0, 0);
        }
    }

    public ProcessCpuTime minus(ProcessCpuTime earlier) {
        return new ProcessCpuTime(
                isKnown && earlier.isKnown,
                userMillis - earlier.userMillis,
                systemMillis - earlier.systemMillis);
    }
}
