// Waits for work that runs side by side.

/** Like `Promise.all`, but nothing is still under way when it rejects. */
export async function allEnded<Promises extends unknown[]>(
  promises: [...Promises],
): Promise<{ [Index in keyof Promises]: Awaited<Promises[Index]> }> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
