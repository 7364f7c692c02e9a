package dev.aerie.modules.json.text;

import dev.aerie.redis.api.bytes.Bytes;

/** JSON.GET's INDENT, NEWLINE and SPACE strings. */
public record Layout(Bytes indent, Bytes newline, Bytes space) {}
