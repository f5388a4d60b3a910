package dev.sluice.dev;

import dev.sluice.replication.ReadProgress;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Comparator;
import java.util.List;

/** A terminal whose last line shows the tables being read. Other output appears above that line. */
public final class ProgressBar extends OutputStream {
  private static final int WIDTH = 20;
  private static final String ERASE_LINE = "\r\u001b[K";

  // A line that wrapped could not be erased.
  private static final String WRAP_OFF = "\u001b[?7l";
  private static final String WRAP_ON = "\u001b[?7h";

  private final PrintStream terminal;
  private boolean shown;

  public ProgressBar(PrintStream terminal) {
    this.terminal = terminal;
  }

  /** Shows the read that has furthest to go, or nothing if there is none. */
  public synchronized void show(List<ReadProgress> reads) {
    erase();
    reads.stream()
        .min(Comparator.comparingDouble(ReadProgress::fraction))
        .ifPresent(read -> {
          int done = (int) (read.fraction() * WIDTH);
          String bar = "[" + "#".repeat(done) + "-".repeat(WIDTH - done) + "] ";
          String others = reads.size() == 1 ? "" : " (and " + (reads.size() - 1) + " more)";
          terminal.print(WRAP_OFF + bar + read.summary() + others + WRAP_ON);
          shown = true;
        });
    terminal.flush();
  }

  private void erase() {
    if (shown) {
      terminal.print(ERASE_LINE);
      shown = false;
    }
  }

  @Override
  public void write(int oneByte) {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    erase();
    terminal.write(bytes, offset, length);
    terminal.flush();
  }
}
