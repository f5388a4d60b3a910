package dev.sluice.admin;

import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Serves the API's description. It is a file, since generating it would slow every start. */
@RestController
final class OpenApiController {
  static final Resource DESCRIPTION = new ClassPathResource("openapi.yaml");

  @GetMapping("/api/openapi.yaml")
  ResponseEntity<Resource> description() {
    return ResponseEntity.ok().contentType(MediaType.APPLICATION_YAML).body(DESCRIPTION);
  }
}
