// Times of day and lengths of time, as people write them.

export const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)$/;
export const DURATION = /^(?=.*[1-9])(?:\d{1,6}(?:\.\d+)?[dhms] ?)+$/;

const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };

/** `text` must match DURATION. */
export function durationMs(text: string): number {
  const parts = [...text.matchAll(/([\d.]+)([dhms])/g)];
  return Math.round(parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0));
}

/** When this machine's clock next shows `time`, which must match TIME_OF_DAY. */
export function nextLocal(time: string, now: number): number {
  const [hours = 0, minutes = 0] = time.split(":").map(Number);
  const today = new Date(now);
  const on = (days: number): number =>
    new Date(today.getFullYear(), today.getMonth(), today.getDate() + days, hours, minutes).getTime();
  return on(0) > now ? on(0) : on(1);
}

export function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

export function iso(at: number): string {
  return new Date(at).toISOString();
}
