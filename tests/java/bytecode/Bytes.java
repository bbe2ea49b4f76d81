package bytecode;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** A part of a class file, whose numbers are big-endian. */
final class Bytes {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    Bytes u1(int value) {
        bytes.write(value);
        return this;
    }

    Bytes u2(int value) {
        if (value > 0xffff) {
            throw new IllegalArgumentException(value + " does not fit a class file");
        }
        return u1(value >>> 8).u1(value);
    }

    Bytes u4(int value) {
        return u2(value >>> 16).u2(value & 0xffff);
    }

    Bytes u8(long value) {
        return u4((int) (value >>> 32)).u4((int) value);
    }

    Bytes modifiedUtf8(String text) {
        try {
            new DataOutputStream(bytes).writeUTF(text);
            return this;
        } catch (IOException tooLong) {
            throw new UncheckedIOException(tooLong);
        }
    }

    Bytes add(Bytes other) {
        bytes.writeBytes(other.toArray());
        return this;
    }

    /** With its length before it, as an attribute or a method's code has. */
    Bytes addSized(Bytes other) {
        return u4(other.bytes.size()).add(other);
    }

    byte[] toArray() {
        return bytes.toByteArray();
    }
}
