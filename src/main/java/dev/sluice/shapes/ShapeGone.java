package dev.sluice.shapes;

/** The client's handle names a log that has been dropped, so it must start again. */
final class ShapeGone extends RuntimeException {
  ShapeGone() {
    super(null, null, false, false);
  }
}
