package dev.baton.system;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** The build's settings put a deadline on everything that a suite runs, even if it ignores interrupts. */
class DeadlinesTest {
    @Test
    void aTestRunsOnAThreadThatCanBeAbandoned() {
        assertThat(Thread.currentThread().getName()).startsWith("junit-timeout-thread");
    }

    @AfterAll
    static void soDoesItsCleanUp() {
        assertThat(Thread.currentThread().getName()).startsWith("junit-timeout-thread");
    }
}
