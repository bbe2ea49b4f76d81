package stressctl.compiler;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;

/** UTF-8 without the byte order mark that some editors write, and that javac would reject as an illegal character. */
public final class SourceEncoding extends Charset {
    private static final ByteBuffer MARK = StandardCharsets.UTF_8.encode("\uFEFF");

    public SourceEncoding() {
        super(StandardCharsets.UTF_8.name(), null);
    }

    @Override
    public boolean contains(Charset other) {
        return StandardCharsets.UTF_8.contains(other);
    }

    @Override
    public CharsetEncoder newEncoder() {
        return StandardCharsets.UTF_8.newEncoder();
    }

    /** javac decodes a whole file from one buffer, so the mark is never split. */
    @Override
    public CharsetDecoder newDecoder() {
        CharsetDecoder utf8 = StandardCharsets.UTF_8.newDecoder();
        return new CharsetDecoder(this, utf8.averageCharsPerByte(), utf8.maxCharsPerByte()) {
            @Override
            protected CoderResult decodeLoop(ByteBuffer in, CharBuffer out) {
                if (in.position() == 0 && in.remaining() >= MARK.limit()) {
                    ByteBuffer start = in.duplicate();
                    start.limit(MARK.limit());
                    in.position(start.equals(MARK) ? MARK.limit() : 0);
                }
                return utf8.decode(in, out, false);
            }
        };
    }
}
