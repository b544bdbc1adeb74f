package dev.baton.worker.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.baton.protocol.WorkerError;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import tools.jackson.databind.json.JsonMapper;

/**
 * Turns away a caller that speaks plain HTTP to a TLS port, or the reverse, with a reply that says so. Netty would close
 * the connection without a word in the one case, and log a warning for each of the frontend's polls in the other.
 */
public final class SchemeGuard extends ChannelInboundHandlerAdapter {
    private static final byte TLS_HANDSHAKE = 22;
    private static final byte[] ONLY_TLS =
            reply("it takes only TLS: give the frontend baton.tls.directory. Other callers use https");
    private static final byte[] NO_TLS = reply("it does not use TLS");

    private final boolean tls;
    private boolean refused;

    /** Goes first in one connection's pipeline. */
    public SchemeGuard(boolean tls) {
        this.tls = tls;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (!refused && message instanceof ByteBuf bytes && isTls(bytes) == tls) {
            context.fireChannelRead(message);
            context.pipeline().remove(this);
            return;
        }
        ReferenceCountUtil.release(message);
        if (!refused) {
            refused = true;
            context.writeAndFlush(Unpooled.wrappedBuffer(tls ? ONLY_TLS : NO_TLS))
                    .addListener(ChannelFutureListener.CLOSE);
        }
    }

    private static boolean isTls(ByteBuf first) {
        return first.getByte(first.readerIndex()) == TLS_HANDSHAKE;
    }

    private static byte[] reply(String reason) {
        String body = JsonMapper.shared().writeValueAsString(new WorkerError(WorkerError.Code.MISMATCH, reason));
        return String.join(
                        "\r\n",
                        "HTTP/1.1 400 Bad Request",
                        "Content-Type: application/json",
                        "Content-Length: " + body.length(),
                        "Connection: close",
                        "",
                        body)
                .getBytes(US_ASCII);
    }
}
