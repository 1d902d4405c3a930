package dev.rondel.lab.formats;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The checksum that all stored files use, for sealing them again after a change. */
public final class Crc {
    private Crc() {}

    public static int of(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }
}
