import { setTimeout as sleep } from 'node:timers/promises';

export const WAIT_MS = Number(process.env.CHECK_WAIT_MS || 30_000);

/** Retries `check` until it stops throwing; rethrows its last error once the wait limit has passed. */
export async function eventually(check) {
  const deadline = Date.now() + WAIT_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(25);
    }
  }
}
