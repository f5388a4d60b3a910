// Numbers and times as people read them.
const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const NONE = '–';
export const number = (n) => (n == null ? NONE : whole.format(n));
export const compact = (n) => (n == null ? NONE : short.format(n));
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;
export const moment = (iso) => dateTime.format(new Date(iso));
export const age = (iso) => duration(Math.max(1, Math.round((Date.now() - new Date(iso)) / 1000)));

export function bytes(n) {
  if (n == null) return NONE;
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, n)) / 3));
  return `${short.format(n / 1000 ** power)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

export function duration(seconds) {
  if (seconds == null) return NONE;
  if (seconds < 1) return `${whole.format(seconds * 1000)} ms`;
  if (seconds < 120) return `${short.format(seconds)} s`;
  return seconds < 7200 ? `${whole.format(seconds / 60)} min` : `${short.format(seconds / 3600)} h`;
}
