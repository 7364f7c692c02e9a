package dev.aerie.modules.json.path;

import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Location;
import org.jspecify.annotations.Nullable;

/**
 * A match of a path with its location. {@code value} is null if it is missing, and could be
 * created.
 */
public record Target(Location location, @Nullable JsonValue value) {}
