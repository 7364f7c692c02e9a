package dev.aerie.redis.admin.info;

import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.ProcessReading;
import dev.aerie.redis.core.info.ProcessStat;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** INFO cpu. Java does not separate user from system time, so both are read from procfs. */
final class CpuSection {
    private final Supplier<Map<String, String>> times = new ProcessReading<>(CpuSection::readTimes);

    void addInfoFields(InfoFields fields) {
        times.get().forEach(fields::add);
    }

    private static Map<String, String> readTimes() {
        var fields = new HashMap<String, String>();
        try {
            var process = ProcessStat.readForProcess();
            addTimes(fields, "", process, ProcessStat.USER_TICKS_FIELD);
            addTimes(fields, "_children", process, ProcessStat.USER_TICKS_FIELD + 2);
            addTimes(
                    fields,
                    "_main_thread",
                    ProcessStat.readForCurrentThread(),
                    ProcessStat.USER_TICKS_FIELD);
        } catch (IOException _) {
            // Not Linux: the fields are left out.
        }
        return fields;
    }

    private static void addTimes(
            Map<String, String> fields, String suffix, ProcessStat stat, int userTicksField) {
        fields.put("used_cpu_user" + suffix, formatSeconds(stat.getMillis(userTicksField)));
        fields.put("used_cpu_sys" + suffix, formatSeconds(stat.getMillis(userTicksField + 1)));
    }

    private static String formatSeconds(long millis) {
        return BigDecimal.valueOf(millis, 3).setScale(6).toPlainString();
    }
}
