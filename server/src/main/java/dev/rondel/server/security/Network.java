package dev.rondel.server.security;

import dev.rondel.config.Words;
import dev.rondel.crdt.codec.Bytes;
import io.netty.util.NetUtil;
import java.net.InetAddress;

/** A block of IPv4 or IPv6 addresses. The bits of {@code address} past the prefix are zero. */
public record Network(Bytes address, int prefix) {
    /** Reads CIDR notation, and never looks up a name. */
    public static Network parse(String text) {
        String[] parts = text.split("/", 2);
        byte[] address = NetUtil.createByteArrayFromIpAddressString(parts[0]);
        int prefix = parts.length == 2 && parts[1].matches("\\d{1,3}") ? Integer.parseInt(parts[1]) : -1;
        if (address == null || prefix < 0 || prefix > address.length * Byte.SIZE) {
            throw new IllegalArgumentException(
                    "'%s' is not a network; write one such as 10.0.0.0/8 or ::1/128".formatted(Words.shown(text)));
        }
        return new Network(masked(address, prefix), prefix);
    }

    boolean contains(InetAddress other) {
        return masked(other.getAddress(), prefix).equals(address);
    }

    private static Bytes masked(byte[] address, int prefix) {
        for (int bit = prefix; bit < address.length * Byte.SIZE; bit++) {
            address[bit / Byte.SIZE] &= (byte) ~(0x80 >> (bit % Byte.SIZE));
        }
        return Bytes.wrap(address);
    }

    @Override
    public String toString() {
        return NetUtil.bytesToIpAddress(address.toArray()) + "/" + prefix;
    }
}
