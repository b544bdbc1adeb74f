package dev.baton.transfer.wire;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.wire.Frame.Challenge;
import dev.baton.transfer.wire.Frame.Hello;
import dev.baton.transfer.wire.Frame.Refusal;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Each side proves that it knows the cluster token, which itself never travels.
 *
 * <pre>
 * listener  Challenge(its nonce)
 * dialer    Hello(its nonce, identity, HMAC("dialer", both nonces, identity))
 * listener  Hello(its nonce, identity, HMAC("listener", both nonces, identity)), or Refusal
 * </pre>
 */
public final class Handshake {
    private static final String ALGORITHM = "HmacSHA256";
    private static final int NONCE_BYTES = 32;

    private final SecureRandom random = new SecureRandom();
    private final Mac mac;
    private final Duration timeout;

    public Handshake(String token, Duration timeout) {
        this.timeout = timeout;
        try {
            mac = Mac.getInstance(ALGORITHM);
            // The prefix makes a key of the empty token too.
            mac.init(new SecretKeySpec(("baton-transfer:" + token).getBytes(StandardCharsets.UTF_8), ALGORITHM));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java runtime has " + ALGORITHM, e);
        }
    }

    public ControlConnection asDialer(SocketChannel socket, Identity self) throws IOException {
        FrameStream frames = frames(socket);
        byte[] theirNonce = expect(frames.read(), Challenge.class).nonce();
        byte[] nonce = nonce();
        frames.send(hello("dialer", nonce, theirNonce, self));
        Hello answer = expect(frames.read(), Hello.class);
        if (!proves(answer, "listener", nonce)) {
            throw wrongToken();
        }
        return new ControlConnection(socket, frames, Identity.decode(answer.identity()), timeout);
    }

    public ControlConnection asListener(SocketChannel socket, Identity self) throws IOException {
        FrameStream frames = frames(socket);
        byte[] nonce = nonce();
        frames.send(new Challenge(nonce));
        Hello hello = expect(frames.read(), Hello.class);
        if (!proves(hello, "dialer", nonce)) {
            frames.send(new Refusal(0, wrongToken()));
            throw wrongToken();
        }
        Identity peer = Identity.decode(hello.identity());
        frames.send(hello("listener", nonce, hello.nonce(), self));
        return new ControlConnection(socket, frames, peer, timeout);
    }

    private FrameStream frames(SocketChannel socket) throws IOException {
        socket.socket().setSoTimeout((int) timeout.toMillis());
        return new FrameStream(socket.socket().getInputStream(), socket.socket().getOutputStream());
    }

    private byte[] nonce() {
        byte[] nonce = new byte[NONCE_BYTES];
        random.nextBytes(nonce);
        return nonce;
    }

    private Hello hello(String role, byte[] nonce, byte[] theirNonce, Identity self) {
        byte[] identity = self.encode();
        return new Hello(nonce, identity, proof(role, nonce, theirNonce, identity));
    }

    private boolean proves(Hello hello, String role, byte[] ourNonce) {
        return MessageDigest.isEqual(hello.proof(), proof(role, hello.nonce(), ourNonce, hello.identity()));
    }

    private synchronized byte[] proof(String role, byte[] signerNonce, byte[] checkerNonce, byte[] identity) {
        var signed = new WireWriter().putText(role).putBytes(signerNonce).putBytes(checkerNonce);
        return mac.doFinal(signed.putBytes(identity).toBytes());
    }

    private static <F extends Frame> F expect(Frame frame, Class<F> type) {
        if (frame instanceof Refusal refusal) {
            throw refusal.toException();
        }
        if (!type.isInstance(frame)) {
            throw WireReader.malformed("another frame in place of " + type.getSimpleName());
        }
        return type.cast(frame);
    }

    private static TransferException wrongToken() {
        return new TransferException(
                Kind.UNAUTHORIZED, "The cluster tokens differ", "Give both sides the same BATON_CLUSTER_TOKEN.");
    }
}
