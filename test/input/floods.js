import * as s from "../suite/support.js";
import { aggregatedFile, dynamoFile, PAIR_FORMATS, perfSanityFile, recipeFile, serveFile } from "../support/configs.js";

// Files that grow in one direction. Each takes a count, and gives texts by path.

const times = (count, make, separator = "") => Array.from({ length: count }, (_, index) => make(index)).join(separator);
const word = (index) => index.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
const one = (text) => ({ "config.yaml": text });
const WORKER = "kv_cache_config:\n  dtype: fp8\nmodel_kwargs:\n  a: 1\n";
const RECIPE = recipeFile("sglang", { prefill: { "tp-size": 4 }, decode: { "tp-size": 4, SLOT: 1 } });
const indented = (text) => text.replace(/^(?=.)/gm, "  ");

/** Puts lines in the place of the one that holds SLOT, at its indent. */
const fill = (text, count, line) =>
  text.replace(/^( *)SLOT.*\n/m, (_, indent) => times(count, (index) => `${indent}${line(index)}\n`));

function inEachFormat(name, line) {
  const formats = { ...PAIR_FORMATS, aggregated: ({ decode }) => one(aggregatedFile(decode)) };
  return Object.entries(formats).map(([dialect, build]) => [
    `${name} in ${dialect}`,
    (count) =>
      Object.fromEntries(
        Object.entries(build({ decode: { SLOT: 1 } })).map(([path, text]) => [path, fill(text, count, line)]),
      ),
  ]);
}

const GRAPH = "apiVersion: nvidia.com/v1alpha1\nkind: DynamoGraphDeployment\nmetadata: {name: a}\nspec:\n  services:\n";
function service(index, words = "", engine = "sglang") {
  const role = index % 2 ? "decode" : "prefill";
  return `    s${index}:
      componentType: worker
      subComponentType: ${role}
      extraPodSpec:
        mainContainer:
          command: [sh, -c]
          args:
            - python3 -m dynamo.${engine} --model-path m --disaggregation-mode ${role} ${words}\n`;
}

const server = (index) =>
  `  - name: s${index}\n    tensor_parallel_size: 4\n    client_configs:\n      - {name: c, concurrency: 1, isl: 1, osl: 1}\n`;
const text = (piece) => (count) => one(`${WORKER}max_batch_size: "${piece.repeat(count)}"\n`);
const comment = (piece) => (count) => one(`${WORKER}max_batch_size: x # token ${piece.repeat(count)}\n`);
const script = (piece) => (count) => one(GRAPH + service(0, piece.repeat(count)) + service(1));
const inSuite = (path, make) => (count) => s.suite({ [path]: make(count) });
const missing = (index) => s.E2E.replace("demo", `demo${word(index)}`);

export const FLOODS = Object.fromEntries([
  ...inEachFormat("unknown keys", (index) => `max_batch_${word(index)}: 1`),
  ...inEachFormat("duplicates", () => "stream_interval: 1"),
  ...Object.entries({
    "unknown flags": (count) => one(fill(RECIPE, count, (index) => `max-running-${word(index)}: 1`)),
    "one huge line": (count) =>
      one(`{kv_cache_config: {}, cuda_graph_config: {batch_sizes: [${"None, ".repeat(count)}]}}`),
    "wrong items": (count) => one(`${WORKER}cuda_graph_config:\n  batch_sizes:\n${"    - x\n".repeat(count)}`),
    "graph sizes": (count) =>
      one(`${WORKER}cuda_graph_config:\n  batch_sizes:\n${times(count, (index) => `    - ${count - index}\n`)}`),
    fixes: (count) => one(`server_configs:\n${times(count, (index) => `${server(index)}    max_batch_sise: 1\n`)}`),
    "fixes in a pair": (count) =>
      one(fill(perfSanityFile({}, { SLOT: 1 }), count, (index) => `k${index >> 1}: ${index}`)),
    servers: (count) => one(`server_configs:\n${times(count, server)}`),
    clients: (count) =>
      one(`server_configs:\n${server(0)}${"      - {name: c, concurrency: 9999, isl: 99999}\n".repeat(count)}`),
    urls: (count) =>
      one(serveFile().replace(/ +- localhost:8002\n/, () => times(count, (index) => `    - h${index >> 1}:1\n`))),
    concurrencies: (count) =>
      one(perfSanityFile({}, { benchmark: { concurrency_list: times(count, (index) => index + 1, " ") } })),
    jobs: (count) =>
      one(`base:\n${indented(RECIPE)}${times(count, (index) => `override_${index}:\n  name: n${index}\n`)}`),
    "jobs with unknown flags": (count) => {
      const base = fill(RECIPE, count, (index) => `max-running-${word(index)}: 1`);
      return one(`base:\n${indented(base)}zip_override_a:\n  name: [${times(500, (index) => `n${index}`, ", ")}]\n`);
    },
    "recipe workers": (count) => one(RECIPE.replace(/(_nodes|_workers): 1/g, `$1: ${count}`)),
    "recipe variables": (count) =>
      one(`${RECIPE}environment:\n${times(count, (index) => `  TLLM_${word(index)}: ${index}\n`)}`),
    "env words": (count) => {
      const words = times(count, (index) => `A${index >> 1}=${index}`, " ");
      return one(perfSanityFile({}, { environment: { worker_env_var: words } }));
    },
    services: (count) => one(GRAPH + times(count, (index) => service(index))),
    "services that differ": (count) => one(GRAPH + times(count, (index) => service(index, `--page-size ${index + 1}`))),
    graphs: (count) =>
      one(times(count, (index) => dynamoFile().replaceAll("name: engine", `name: e${index}`), "---\n")),
    "container variables": (count) =>
      one(
        `${GRAPH}${service(0)}          env:\n${times(count, (index) => `            - {name: A${index}, value: "$(A${index - 1})$(A${index - 1})"}\n`)}`,
      ),
    "flags in a script": (count) =>
      one(
        GRAPH +
          service(
            0,
            times(count, (index) => `--max-${word(index)} 1`, " "),
          ),
      ),
    "one flag again": script("--tp-size 1 "),
    "commands in a script": script("; A=$A$A"),
    "braces in a script": script("${"),
    "subshells in a script": script("$("),
    "ignore comments": (count) =>
      one(WORKER + times(count, (index) => `  k${index % 5000}: 1 # disagg-lint ignore unknown-key, no-effect\n`)),
    aliases: (count) =>
      one(`${WORKER}  a0: &a0 [x, x]\n${times(count, (at) => `  a${at + 1}: &a${at + 1} [*a${at}, *a${at}]\n`)}`),
    merges: (count) =>
      one(
        `${WORKER}  a0: &a0 {x: 1}\n${times(count, (at) => `  a${at + 1}: &a${at + 1} {<<: [*a${at}, *a${at}], k${at}: 1}\n`)}`,
      ),
    "aliased servers": (count) =>
      one(`server_configs:\n  - &s\n    tensor_parallel_size: 4\n    max_batch_sise: 1\n${"  - *s\n".repeat(count)}`),
    nesting: (count) => one(`${WORKER}a: ${"[".repeat(count)}${"]".repeat(count)}\n`),
    "a long key": (count) => one(`${WORKER}? ${"kv_".repeat(count)}\n: 1\n`),
    "a long image": (count) => one(RECIPE.replace("demo-image", `sglang:v${"1.".repeat(count)}`)),
    "a long name": (count) => one(RECIPE.replace("name: demo", `name: ${"tp4-1p1d".repeat(count)}`)),
    "secret-like text": text("token="),
    "secret-like words": comment("api_key: abcd "),
    watermarks: comment("watermark_config "),
    "addresses with passwords": text("://a:b"),
    braces: text("{{"),
    "braces in a comment": comment("{% ${"),
    quotes: (count) => one(`${WORKER}a: x{{ ${"' \\\"".repeat(count)}\n`),
    spaces: (count) => one(`${WORKER}max_batch_size: x${" ".repeat(count)}{{ y\n`),
    "blank lines": (count) => one(`${WORKER}${"\n".repeat(count)}max_batch_size: x # token {{\n`),
    "listed tests": inSuite(s.LIST, (count) => s.list(Array.from({ length: count }, (_, index) => missing(index)))),
    "one test again": inSuite(s.LIST, (count) => s.list(Array(count).fill(s.E2E))),
    blocks: inSuite(s.LIST, (count) => s.listOf(s.LIST_NAME, ...Array(count).fill(s.block([s.E2E])))),
    waivers: inSuite(s.WAIVES, (count) => times(count, (index) => `${missing(index)} ${s.BUG}\n`)),
    "one waiver again": inSuite(s.WAIVES, (count) => `${s.E2E} SKIP\n`.repeat(count)),
    "broken waivers": inSuite(s.WAIVES, (count) => "a\n".repeat(count)),
    stages: inSuite(s.GROOVY, (count) => times(count, (index) => s.groovy({ name: `${s.FAMILY}${word(index)}` }))),
    shards: inSuite(s.GROOVY, (count) => s.groovy({ sizes: `${count}, 12, 3`, shards: [[1, 1, count]] })),
  }),
]);
