package dev.sluice.testing;

import dev.sluice.replication.Admission;
import java.util.Optional;

/** For tests of serving that have no source at hand. */
public final class TestAdmission implements Admission {
  @Override
  public Optional<String> refusal() {
    return Optional.empty();
  }

  @Override
  public boolean isLevel() {
    return true;
  }
}
