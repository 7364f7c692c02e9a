package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.persistence.aof.Manifest.Entry;
import dev.aerie.redis.persistence.disk.FileNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * The files that {@code preload-file} names, which replace the server's own at start-up.
 *
 * @param entries the files beside {@code path}, in load order; a single file counts as a base
 */
record PreloadFile(Path path, AofLoadJob.Kind kind, List<Entry> entries) {
    private static final int PREFIX_LENGTH = "aof:".length();

    /** Returns {@code text} if it is a valid value of the setting. */
    static String validate(String text) {
        if (text.isEmpty()) {
            return text;
        }
        if (!text.startsWith("aof:/") && !text.startsWith("rdb:/")) {
            throw new SettingException("argument must be in the format '[aof|rdb]:[filename]'");
        }
        if (!Arrays.stream(text.substring(PREFIX_LENGTH + 1).split("/", -1))
                .allMatch(FileNames::isPlainName)) {
            throw new SettingException("preload-file path must be a normalized absolute file path");
        }
        if (!text.substring(text.lastIndexOf('/')).matches("(?s).*\\.[^.]+")) {
            throw new SettingException("preload-file must end with an extension");
        }
        if (text.startsWith("aof:") && !text.endsWith(".aof") && !text.endsWith(".manifest")) {
            throw new SettingException("an aof: path must end with .aof or .manifest");
        }
        return text;
    }

    /** Resolves the valid, non-empty {@code setting}. */
    static PreloadFile read(Disk disk, String setting) throws IOException {
        Path path = Path.of(setting.substring(PREFIX_LENGTH));
        boolean isRdb = setting.startsWith("rdb:");
        return new PreloadFile(
                path,
                isRdb ? AofLoadJob.Kind.RDB : AofLoadJob.Kind.APPEND_ONLY,
                !isRdb && setting.endsWith(".manifest")
                        ? Manifest.read(disk, path).getLiveEntries()
                        : List.of(new Entry(String.valueOf(path.getFileName()), 1, Manifest.BASE)));
    }

    List<AofLoadJob.Source> getSources() {
        return entries.stream()
                .map(entry -> new AofLoadJob.Source(path.resolveSibling(entry.name()), kind))
                .toList();
    }
}
