package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;

/** A child process whose output is appended to a file. It does not outlive the tests. */
public final class Program implements AutoCloseable {
  private final Process process;
  private final Path output;

  public Program(ProcessBuilder builder, Path output) {
    this.output = output;
    try {
      process =
          builder
              .redirectErrorStream(true)
              .redirectOutput(Redirect.appendTo(output.toFile()))
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public String output() {
    try {
      return new String(Files.readAllBytes(output), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits until the output holds this text, and fails at once if the process ends first. */
  public void awaitOutput(String text) {
    SluiceProcess.eventually()
        .failFast(() -> !isAlive() && !output().contains(text))
        .untilAsserted(() -> assertThat(output()).contains(text));
  }

  public int awaitExit() {
    return process.onExit().orTimeout(10, MINUTES).join().exitValue();
  }

  public void signal(String name) {
    var kill = new ProcessBuilder("sh", "-c", "kill -s $0 $1", name, Long.toString(process.pid()));
    assertThat(new Program(kill, output).awaitExit()).as("kill -s " + name).isZero();
  }

  /** Sends SIGKILL and waits for the end. */
  public void kill() {
    process.destroyForcibly();
    awaitExit();
  }

  /** Sends SIGTERM and waits for the end. */
  @Override
  public void close() {
    process.destroy();
    awaitExit();
  }
}
