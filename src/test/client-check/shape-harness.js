// Plumbing for the shape checks: settings and the source database.
import { after } from 'node:test';
import pg from 'pg';

const { CHECK_SERVICE_URL, CHECK_SOURCE_URI, CHECK_SHAPE_SECRET } = process.env;

export const source = new pg.Pool({ connectionString: CHECK_SOURCE_URI });
const aborter = new AbortController();

after(async () => {
  aborter.abort();
  await source.end();
});

/** The options of a `ShapeStream` that ends with the test file. */
export const shapeOptions = (params, options = {}) => ({
  url: `${CHECK_SERVICE_URL}/v1/shape`,
  params: { secret: CHECK_SHAPE_SECRET, ...params },
  signal: aborter.signal,
  backoffOptions: { initialDelay: 100, maxDelay: 500, multiplier: 1.3, maxRetries: Infinity },
  ...options
});
