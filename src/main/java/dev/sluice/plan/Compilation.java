package dev.sluice.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of compiling a sync config.
 *
 * @param plan null exactly when a diagnostic is fatal
 * @param diagnostics in the order of the file
 */
public record Compilation(@Nullable SyncPlan plan, List<Diagnostic> diagnostics) {}
