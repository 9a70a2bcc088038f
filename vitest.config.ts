import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Tests mostly wait for other programs, so there are more workers than cores.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    // Tests start real programs. These limits only end a hang; no test measures speed.
    testTimeout: 240_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
  },
});
