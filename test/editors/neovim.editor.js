import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { delimiter } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { CLI, project } from "../support/cli.js";
import { documented, environmentAt, program } from "./support.js";

const SCRIPT = fileURLToPath(new URL("neovim.lua", import.meta.url));

test("Neovim, set up as the manual says, gets a diagnostic and applies its fix", () => {
  const before = 'cache_transceiver_config:\r\n  backend: NIXL # 😀\r\nenv_overrides: { NOTE: "é" }\r\n';
  const folder = project({ "decode.yaml": before });
  const home = project({ "init.lua": documented("lua") });
  symlinkSync(CLI, home.path("disagg-lint"));
  const env = { ...environmentAt(home.root), PATH: home.root + delimiter + process.env.PATH };
  const args = ["--headless", "-n", "-u", home.path("init.lua"), "decode.yaml", "-S", SCRIPT];
  const run = spawnSync(program("nvim", "NVIM_BIN"), args, {
    cwd: folder.root,
    env,
    encoding: "utf8",
    timeout: 300_000,
  });

  expect(run.status, run.stderr).toBe(0);
  expect(JSON.parse(run.stdout)).toEqual({
    code: "nixl-requires-runtime",
    underlined: "backend: NIXL",
    offered: ["Add transceiver_runtime: PYTHON (unsafe)", "Ignore this finding (nixl-requires-runtime)"],
  });
  expect(folder.read("decode.yaml")).toBe(before.replace("😀\r\n", "😀\r\n  transceiver_runtime: PYTHON\r\n"));
});
