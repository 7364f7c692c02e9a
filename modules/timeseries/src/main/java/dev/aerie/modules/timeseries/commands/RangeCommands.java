package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.query.RangeQuery;
import dev.aerie.modules.timeseries.query.RangeScanner;
import dev.aerie.modules.timeseries.query.SeriesKeys;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.BlockValue;
import java.util.ArrayList;

/** TS.GET, TS.RANGE, TS.REVRANGE, TS.NRANGE and TS.NREVRANGE. */
final class RangeCommands {
    private final RangeScanner scanner;

    RangeCommands(RangeScanner scanner) {
        this.scanner = scanner;
    }

    void get(Call call, Db db, Reply reply) {
        if (call.count() > 3) {
            throw Errors.wrongArity(call.command());
        }
        try (BlockValue series = SeriesKeys.openExisting(db, call.arg(1), Db.Access.READ)) {
            if (call.count() == 3 && !call.is(2, "LATEST")) {
                throw SeriesErrors.create("wrong 3rd argument");
            }
            scanner.writeLastSample(db, series, call.count() == 3, reply);
        }
    }

    void readRange(Call call, Db db, Reply reply, boolean isReverse) {
        try (BlockValue series = SeriesKeys.openExisting(db, call.arg(1), Db.Access.READ)) {
            scanner.beginCommand().parse(call, 2, call.count(), 1, isReverse);
            scanner.writeRows(db, series, reply);
        }
    }

    void readJoinedRange(Call call, Db db, Reply reply, boolean isReverse) {
        long keyCount = Longs.parse(call.arg(1));
        if (keyCount <= 0) {
            throw SeriesErrors.create("numkeys must be a positive integer");
        }
        if (keyCount > call.count() - 4) {
            throw Errors.wrongArity(call.command());
        }
        RangeQuery query = scanner.beginCommand();
        query.parse(call, 2 + (int) keyCount, call.count(), (int) keyCount, isReverse);
        var tables = new ArrayList<RowTable>();
        for (int list = 0; list < keyCount; list++) {
            try (BlockValue series =
                    SeriesKeys.openExisting(db, call.arg(2 + list), Db.Access.READ)) {
                tables.add(new RowTable(db, Math.max(query.getAggregation().getLength(list), 1)));
                scanner.scan(db, series, list, tables.getLast());
            }
        }
        RowTable.writeJoined(tables, query, scanner.getWriter(), reply);
    }
}
