package dev.aerie.redis.config;

import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntax;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** The {@code dir} setting. As with {@code chdir}, a relative path starts from the one before. */
final class DirectorySyntax implements Syntax<Path> {
    /** The process's own directory, where every server starts. */
    static Path getWorkingDirectory() {
        return Path.of("").toAbsolutePath();
    }

    @Override
    public Path parse(String text, Path current) {
        if (text.isEmpty()) {
            throw new SettingException("dir can't be empty");
        }
        try {
            Path directory = current.resolve(text).toRealPath();
            if (!Files.isDirectory(directory)) {
                throw new SettingException("Not a directory");
            }
            return directory;
        } catch (IOException e) {
            throw new SettingException(ConfigReader.describe(e));
        } catch (InvalidPathException e) {
            throw new SettingException(e.getReason());
        }
    }
}
