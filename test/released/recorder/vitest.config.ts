import { defineConfig } from "vitest/config";
import { limits } from "../../../vitest.config.ts";

export default defineConfig({
  test: { ...limits, include: ["test/released/recorder/record.ts"], testTimeout: 900_000 },
});
