/** Like `Promise.all`, but a failure waits for the rest: their folder may be removed next. The first in order is thrown. */
export async function together<Steps extends unknown[]>(
  ...steps: Steps
): Promise<{ [Index in keyof Steps]: Awaited<Steps[Index]> }> {
  await Promise.allSettled(steps);
  return Promise.all(steps);
}
