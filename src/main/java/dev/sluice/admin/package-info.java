/** What operators call: deploying and validating sync configs, diagnostics, probes and health. */
@NullMarked
package dev.sluice.admin;

import org.jspecify.annotations.NullMarked;
