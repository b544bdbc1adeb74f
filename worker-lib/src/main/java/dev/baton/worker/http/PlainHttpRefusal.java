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

/** Tells a caller that speaks plain HTTP to a TLS port what is wrong. It would otherwise see only a closed connection. */
public final class PlainHttpRefusal extends ChannelInboundHandlerAdapter {
    private static final byte TLS_HANDSHAKE = 22;
    private static final byte[] REPLY = reply(new WorkerError(
            WorkerError.Code.MISMATCH,
            "it takes only TLS: call it by https, or give the frontend baton.tls.directory"));

    private boolean refused;

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (!refused && message instanceof ByteBuf bytes && bytes.getByte(bytes.readerIndex()) == TLS_HANDSHAKE) {
            context.fireChannelRead(message);
            context.pipeline().remove(this);
            return;
        }
        ReferenceCountUtil.release(message);
        if (!refused) {
            refused = true;
            context.writeAndFlush(Unpooled.wrappedBuffer(REPLY)).addListener(ChannelFutureListener.CLOSE);
        }
    }

    private static byte[] reply(WorkerError error) {
        String body = JsonMapper.shared().writeValueAsString(error);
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
