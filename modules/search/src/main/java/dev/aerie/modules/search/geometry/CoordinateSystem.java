package dev.aerie.modules.search.geometry;

/** The coordinate system of a GEOSHAPE field, in the order of Redis's RDB codes. */
public enum CoordinateSystem {
    /** Cartesian coordinates. */
    FLAT,
    /** Longitude and latitude in degrees, with edges along great circles. */
    SPHERICAL
}
