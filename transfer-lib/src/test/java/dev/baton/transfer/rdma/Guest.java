package dev.baton.transfer.rdma;

import static dev.baton.transfer.contract.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The machine of {@code scripts/lab/soft-roce-vm.sh}. Classes whose names end in {@code InGuest} run only there, started
 * by {@code SoftRoceIT} in system-tests.
 */
final class Guest {
    private Guest() {}

    /** Pulls the cable between the two devices, and plugs it in again on closing. */
    static AutoCloseable unplug() throws Exception {
        run("ip", "link", "set", "veth1", "down");
        return () -> {
            run("ip", "link", "set", "veth1", "up");
            eventually().ignoreExceptions().until(() -> isUp(0) && isUp(1));
        };
    }

    /** Refuses to change any machine but the guest. */
    static String run(String... command) throws Exception {
        assertThat(Files.readString(Path.of("/proc/cmdline"))).contains("baton.guest");
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    static boolean isActive(int device) throws Exception {
        return Files.readString(port(device).resolve("state")).contains("ACTIVE");
    }

    private static boolean isUp(int device) throws Exception {
        return isActive(device)
                && !Files.readString(port(device).resolve("gids/0")).startsWith("0000:0000:0000:0000:0000:0000")
                && !Files.readString(port(device).resolve("gids/1")).startsWith("0000:0000:0000:0000:0000:0000");
    }

    private static Path port(int device) {
        return Path.of("/sys/class/infiniband/rxe" + device + "/ports/1");
    }
}
