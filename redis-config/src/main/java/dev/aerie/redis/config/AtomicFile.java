package dev.aerie.redis.config;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;

/** Replaces a configuration or ACL file as a whole, and keeps its permissions. */
public final class AtomicFile {
    private AtomicFile() {}

    /** A crash leaves either the old file or the new one. */
    public static void replace(Path path, byte[] content) throws IOException {
        if (content.length > ConfigReader.MAX_TOTAL_BYTES) {
            throw new IOException(
                    "it would be larger than the "
                            + (ConfigReader.MAX_TOTAL_BYTES >> 20)
                            + " MB that can be read back");
        }
        Path file = Files.exists(path) ? path.toRealPath() : path; // so that a link stays one
        Path directory = file.resolveSibling(".");
        Path temporary = Files.createTempFile(directory, file.getFileName() + ".", ".tmp");
        try {
            Files.write(temporary, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            var posix = Files.getFileAttributeView(file, PosixFileAttributeView.class);
            if (posix != null && Files.exists(file)) {
                Files.setPosixFilePermissions(temporary, posix.readAttributes().permissions());
            }
            Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
            syncDirectory(directory);
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    /** Makes the names in {@code directory} durable, on a file system that can sync a directory. */
    public static void syncDirectory(Path directory) throws IOException {
        // Windows can neither open a directory nor needs to.
        if (directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (FileChannel entries = FileChannel.open(directory)) {
                entries.force(true);
            } catch (IOException e) {
                // EINVAL, EBADF or ENOTSUP, as on network and VM shares. Java gives only the text.
                if (!String.valueOf(e.getMessage())
                        .matches(
                                "Invalid argument|Bad file descriptor|(Operation n|N)ot supported")) {
                    throw e;
                }
            }
        }
    }
}
