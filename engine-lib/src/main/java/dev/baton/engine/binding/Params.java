package dev.baton.engine.binding;

import com.sun.jna.Structure;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Room for either parameter struct of any build; {@link Layout} knows where the fields are. A struct this large is
 * returned through a pointer and is always the last argument, so the spare bytes at its end are never read.
 */
@Structure.FieldOrder("bytes")
public final class Params extends Structure implements Structure.ByValue {
    static final int SIZE = 512;

    public byte[] bytes = new byte[SIZE];

    ByteBuffer fields() {
        return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    }
}
