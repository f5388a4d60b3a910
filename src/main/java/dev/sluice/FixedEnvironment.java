package dev.sluice;

import java.util.Map;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Gives Spring these properties alone, so that a stray SERVER_PORT or the like changes nothing. */
final class FixedEnvironment extends AbstractEnvironment {
  FixedEnvironment(Map<String, Object> properties) {
    getPropertySources().addFirst(new MapPropertySource("sluice", properties));
  }
}
