import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** Long stories through a whole hub. With them the suite is too long for CI's two cores, so `test:all` runs them. */
const long = [
  "test/app/{approvals,company-network,evaluations,search}.test.ts",
  "test/bots/contract/{campaign,connections,decisions,deck,notices,presses,rights,stops}.test.ts",
  "test/scale/**",
  "test/upkeep/upkeep.test.ts",
  "test/web/{rights,console/pages}.test.ts",
  "test/workers/sandbox/company-network.test.ts",
];

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: process.env.EVERY_TEST ? [] : long,
    // Tests mostly wait for other programs, so there are more workers than cores.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    // Tests start real programs. These limits only end a hang; no test measures speed.
    testTimeout: 240_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
  },
});
