package dev.aerie.modules.search.query;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The unit of a radius. */
public enum DistanceUnit {
    M(1),
    KM(1_000),
    FT(0.3048),
    MI(1_609.34);

    private final double meters;

    DistanceUnit(double meters) {
        this.meters = meters;
    }

    public static @Nullable DistanceUnit find(Bytes name) {
        return Stream.of(values()).filter(unit -> name.is(unit.name())).findAny().orElse(null);
    }

    public double toMeters(double distance) {
        return distance * meters;
    }
}
