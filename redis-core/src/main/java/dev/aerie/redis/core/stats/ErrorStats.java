package dev.aerie.redis.core.stats;

import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.log.Log;
import java.util.Map;
import java.util.TreeMap;

/**
 * INFO errorstats: counts error replies by their code. Scripts can generate arbitrary codes, so it
 * is disabled beyond {@link #MAX_CODES}.
 */
final class ErrorStats {
    private static final int MAX_CODES = 128;
    private static final int MAX_CODE_LENGTH = 32;

    private final Log log;
    private final Map<String, Long> counts = new TreeMap<>();
    private boolean disabled;

    ErrorStats(Log log) {
        this.log = log;
    }

    void countError(String reply) {
        if (disabled) {
            return;
        }
        int space = reply.indexOf(' ');
        String code = space < 1 || space > MAX_CODE_LENGTH ? "ERR" : reply.substring(0, space);
        if (counts.size() < MAX_CODES || counts.containsKey(code)) {
            counts.merge(code, 1L, Long::sum);
        } else {
            disable();
        }
    }

    private void disable() {
        log.warning(
                "Errorstats stopped adding new errors, as there are more than "
                        + MAX_CODES
                        + " codes. CONFIG RESETSTAT turns it on again.");
        log.warning(
                "Current errors code list: " + log.userData(String.join(", ", counts.keySet())));
        counts.clear();
        counts.put("ERRORSTATS_DISABLED", 1L);
        disabled = true;
    }

    void reset() {
        counts.clear();
        disabled = false;
    }

    void addInfoFields(InfoFields fields) {
        counts.forEach((code, count) -> fields.add("errorstat_" + code, "count=" + count));
    }
}
