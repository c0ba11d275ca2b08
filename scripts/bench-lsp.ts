// Times the built server as an editor sees it, from an edit to its diagnostics, with the debounce off.
// Usage: npm run bench:lsp [-- FILE]. Without a file, it uses a generated recipe of 300 lines.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { createProtocolConnection, type PublishDiagnosticsParams } from "vscode-languageserver/node";

const EDITS = 300;
const BUDGET_MS = 30;

function worker(role: string, batchSizes: number): string {
  const sizes = Array.from({ length: batchSizes }, (_, index) => `          - ${index + 1}\n`).join("");
  const variables = Array.from({ length: 40 }, (_, index) => `        SETTING_${index}: "${index}"\n`).join("");
  return `    ${role}:
      tensor_parallel_size: 4
      max_batch_size: ${batchSizes}
      max_num_tokens: 8192
      max_seq_len: 4096
      kv_cache_config:
        dtype: fp8
        free_gpu_memory_fraction: 0.8
      cache_transceiver_config:
        backend: NIXL
      env_overrides:
${variables}      cuda_graph_config:
        batch_sizes:
${sizes}`;
}

const RECIPE = `name: bench
model: { path: model, container: "nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc24", precision: fp8 }
resources: { gpu_type: gb200, prefill_nodes: 1, prefill_workers: 1, decode_nodes: 1, decode_workers: 1 }
benchmark: { type: sa-bench, isl: 1024, osl: 1024, concurrencies: "16" }
backend:
  type: trtllm
  trtllm_config:
${worker("prefill", 59)}${worker("decode", 128)}`;

async function measure(path: string, text: string): Promise<{ times: number[]; findings: number }> {
  const server = spawn(process.execPath, ["dist/cli.js", "lsp"], { stdio: ["pipe", "pipe", "inherit"] });
  const connection = createProtocolConnection(server.stdout, server.stdin);
  let receive: (published: PublishDiagnosticsParams) => void;
  connection.onNotification("textDocument/publishDiagnostics", (published) => receive(published));
  connection.listen();
  const linted = (method: string, params: object): Promise<PublishDiagnosticsParams> =>
    new Promise((done) => {
      receive = done;
      void connection.sendNotification(`textDocument/${method}`, params);
    });

  const [uri, rootUri] = [path, dirname(path)].map((each) => pathToFileURL(each).href);
  await connection.sendRequest("initialize", { rootUri, capabilities: {}, initializationOptions: { debounceMs: 0 } });
  const { diagnostics } = await linted("didOpen", { textDocument: { uri, languageId: "yaml", version: 0, text } });
  const times: number[] = [];
  for (let version = 1; version <= EDITS; version++) {
    const contentChanges = [{ text: `${text}\n# edit ${version}\n` }];
    const start = performance.now();
    await linted("didChange", { textDocument: { uri, version }, contentChanges });
    times.push(performance.now() - start);
  }
  connection.dispose();
  server.kill();
  return { times: times.sort((a, b) => a - b), findings: diagnostics.length };
}

async function main(file: string | undefined): Promise<void> {
  const text = file ? readFileSync(file, "utf8") : RECIPE;
  const { times, findings } = await measure(file ? resolve(file) : join(tmpdir(), "bench", "recipe.yaml"), text);
  const at = (share: number): number => times[Math.ceil(share * times.length) - 1] ?? Number.NaN;
  console.log(`${text.trimEnd().split("\n").length} lines, ${findings} findings, ${EDITS} edits`);
  console.log(`${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}`);
  console.log(`median ${at(0.5).toFixed(1)} ms, p95 ${at(0.95).toFixed(1)} ms, slowest ${at(1).toFixed(1)} ms`);
  if (!(at(0.95) < BUDGET_MS)) {
    console.error(`p95 is over the budget of ${BUDGET_MS} ms`);
    process.exitCode = 1;
  }
}

void main(process.argv[2]);
