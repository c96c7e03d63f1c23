import { defineConfig } from "vitest/config";

// The waits are long because they end as soon as what they wait for holds, and machines are busy.
export default defineConfig({
  test: {
    include: ["system/*.test.ts"],
    fileParallelism: false,
    testTimeout: 480_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 40_000, interval: 100 } },
  },
});
