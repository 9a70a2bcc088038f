import { defineConfig } from "vitest/config";
import tests from "../../../vitest.config.ts";

export default defineConfig({
  test: { ...tests.test, include: ["test/released/recorder/record.ts"], testTimeout: 900_000 },
});
