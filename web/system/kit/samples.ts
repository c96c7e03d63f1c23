import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "./programs";

/** Records a simulated exercise into an archive. Flags are those of aar simulate. */
export async function record(
  archive: string,
  scenario: "search" | "battle",
  ...flags: string[]
): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "hotwash-sample-"));
  try {
    const pcap = join(folder, "sample.pcap");
    await run("aar", "simulate", scenario, ...flags, "-o", pcap);
    const profile = scenario === "search" ? ["--profile", join(folder, "sample.toml")] : [];
    await run("capture", archive, "--read", pcap, ...profile);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
