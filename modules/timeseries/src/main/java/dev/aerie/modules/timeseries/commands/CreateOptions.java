package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.storage.DuplicatePolicy;
import dev.aerie.modules.timeseries.storage.Label;
import dev.aerie.modules.timeseries.storage.Series;
import dev.aerie.modules.timeseries.storage.SeriesOptions;
import dev.aerie.modules.timeseries.syntax.Arguments;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses the options of TS.CREATE, which TS.ALTER, TS.ADD and TS.INCRBY share. */
final class CreateOptions {
    static final String ALTERABLE_SYNTAX =
            "[RETENTION retentionPeriod:integer] [CHUNK_SIZE size:integer]"
                    + " [DUPLICATE_POLICY (BLOCK|FIRST|LAST|MIN|MAX|SUM)]"
                    + " [IGNORE ignoreMaxTimeDiff:integer ignoreMaxValDiff:double] [LABELS (label value)...]";
    static final String SYNTAX = "[ENCODING (COMPRESSED|UNCOMPRESSED)] " + ALTERABLE_SYNTAX;

    private CreateOptions() {}

    /** Returns the labels after the keyword, which is at or after {@code start}, or else null. */
    static @Nullable List<Label> parseLabels(Args args, int start) {
        int keywordIndex = Arguments.find(args, "LABELS", start);
        if (keywordIndex == Arguments.ABSENT) {
            return null;
        }
        var labels = new ArrayList<Label>();
        for (int index = keywordIndex + 1; index + 1 < args.count(); index += 2) {
            Bytes value = args.arg(index + 1);
            if (args.arg(index).isEmpty()
                    || value.isEmpty()
                    || value.indexOf('(', 0) >= 0
                    || value.indexOf(')', 0) >= 0
                    || value.indexOf(',', 0) >= 0) {
                throw SeriesErrors.create("Couldn't parse LABELS");
            }
            labels.add(new Label(args.arg(index), value));
        }
        if (Label.getStoredBytes(labels) > Series.MAX_SECTION_BYTES) {
            throw SeriesErrors.create("the labels exceed " + Series.MAX_SECTION_BYTES + " bytes");
        }
        return labels;
    }

    /** Parses the options at or after {@code start}, and takes the others from {@code defaults}. */
    static SeriesOptions parse(Call call, int start, SeriesOptions defaults) {
        long retention = parseRetention(call, start, defaults.retentionMillis());
        int chunkSize = parseChunkSize(call, start, defaults.chunkSize());
        boolean isUncompressed = parseIsUncompressed(call, start);
        DuplicatePolicy policy =
                parseDuplicatePolicy(call, "DUPLICATE_POLICY", start, defaults.duplicatePolicy());
        long maxTimeDiff = defaults.ignoreMaxTimeDiff();
        double maxValueDiff = defaults.ignoreMaxValueDiff();
        int index = Arguments.find(call, "IGNORE", start);
        if (index != Arguments.ABSENT) {
            maxTimeDiff = Arguments.parseLong(call, index + 1, "Couldn't parse IGNORE");
            maxValueDiff = Arguments.parseDouble(call, index + 2, "Couldn't parse IGNORE");
            if (maxTimeDiff < 0 || maxValueDiff < 0) {
                throw SeriesErrors.create("IGNORE arguments cannot be negative");
            }
        }
        return new SeriesOptions(
                retention, chunkSize, isUncompressed, policy, maxTimeDiff, maxValueDiff);
    }

    private static long parseRetention(Args args, int start, long defaultMillis) {
        int index = Arguments.find(args, "RETENTION", start);
        long millis =
                index == Arguments.ABSENT
                        ? defaultMillis
                        : Arguments.parseLong(args, index + 1, "Couldn't parse RETENTION");
        if (millis < 0) {
            throw SeriesErrors.createWithoutCode("Couldn't parse RETENTION");
        }
        return millis;
    }

    private static int parseChunkSize(Args args, int start, int defaultSize) {
        int index = Arguments.find(args, "CHUNK_SIZE", start);
        long size =
                index == Arguments.ABSENT
                        ? defaultSize
                        : Arguments.parseLong(args, index + 1, "Couldn't parse CHUNK_SIZE");
        if (!SeriesOptions.isValidChunkSize(size)) {
            throw SeriesErrors.create(SeriesOptions.CHUNK_SIZE_REQUIREMENT);
        }
        return (int) size;
    }

    private static boolean parseIsUncompressed(Call call, int start) {
        int index = Arguments.find(call, "ENCODING", start);
        if (index == Arguments.ABSENT) { // the first versions had the bare word
            return Arguments.find(call, "UNCOMPRESSED", start) != Arguments.ABSENT;
        }
        if (index + 1 == call.count()) {
            throw Errors.wrongArity(call.command());
        }
        if (!call.is(index + 1, "UNCOMPRESSED") && !call.is(index + 1, "COMPRESSED")) {
            throw SeriesErrors.create("unknown ENCODING parameter");
        }
        return call.is(index + 1, "UNCOMPRESSED");
    }

    static DuplicatePolicy parseDuplicatePolicy(
            Args args, String keyword, int start, DuplicatePolicy defaultPolicy) {
        int index = Arguments.find(args, keyword, start);
        if (index == Arguments.ABSENT) {
            return defaultPolicy;
        }
        if (index + 1 == args.count()) {
            throw SeriesErrors.create("Couldn't parse DUPLICATE_POLICY");
        }
        DuplicatePolicy policy = DuplicatePolicy.findByName(args.arg(index + 1));
        if (policy == null) {
            throw SeriesErrors.create("Unknown DUPLICATE_POLICY");
        }
        return policy;
    }
}
