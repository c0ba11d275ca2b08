import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { perfSanityFile, recipeFile, serveFile, workerFiles, workers, yaml } from "../support/configs.js";
import { findingsOf, fixFiles } from "../support/lint.js";
import { mistakesIn, NIXL, SETTINGS } from "./support.js";

const RUNTIME = "cache_transceiver_config.transceiver_runtime";
const under = (policy, files, more = "") => ({
  ...(typeof files === "string" ? { "config.yaml": files } : files),
  [SETTINGS]: `policies: {p: {${policy}}}\n${more}`,
});
const found = (policy, files, options) => findingsOf("policy/p", under(policy, files), options);
const messages = (...args) => found(...args).map(({ message }) => message);
const fixed = (policy, files, options) =>
  fixFiles(under(policy, files), { only: "policy/p", ...options })["config.yaml"];

function dynamoFile(sides) {
  const texts = workerFiles(sides);
  const service = (role) => ({
    componentType: "worker",
    subComponentType: role,
    extraPodSpec: {
      volumes: [{ name: "engine", configMap: { name: "engine" } }],
      mainContainer: {
        command: ["python3", "-m", "dynamo.trtllm"],
        args: ["--model-path", "demo", "--disaggregation-mode", role, "--extra-engine-args", `/engine/${role}.yaml`],
        volumeMounts: [{ name: "engine", mountPath: "/engine" }],
      },
    },
  });
  return [
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "engine" }, data: texts },
    {
      apiVersion: "nvidia.com/v1alpha1",
      kind: "DynamoGraphDeployment",
      metadata: { name: "demo" },
      spec: { services: { Prefill: service("prefill"), Decode: service("decode") } },
    },
  ]
    .map((object) => yaml(object))
    .join("---\n");
}

describe.each([
  ["Dynamo", dynamoFile],
  ["worker files", workerFiles],
  ["trtllm-serve", serveFile],
  ["perf-sanity", perfSanityFile],
  ["srt-slurm", (sides) => recipeFile("trtllm", workers(sides))],
])("in %s", (_, build) => {
  const policy = `when: {cache_transceiver_config.backend: NIXL}, require: {${RUNTIME}: PYTHON}`;

  test("require fires, and its fix rolls it out", () => {
    const files = under(policy, build({ both: { cache_transceiver_config: { transceiver_runtime: "CPP" } } }));
    expect(findingsOf("policy/p", files).map(({ message }) => message)).toEqual(
      Array(2).fill(`${RUNTIME} is CPP, but must be PYTHON`),
    );
    expect({ ...files, ...fixFiles(files) }).toEqual(under(policy, build()));
  });

  test("when limits it", () => {
    expect(
      found(policy, build({ both: { cache_transceiver_config: { backend: "UCX", transceiver_runtime: "CPP" } } })),
    ).toEqual([]);
  });

  test("match is one finding with both places", () => {
    const findings = found("match: max_num_tokens", build({ decode: { max_num_tokens: 64 } }));
    expect(findings).toMatchObject([
      { message: "max_num_tokens is 64 on decode, but 8192 on prefill", related: [{ message: "prefill" }] },
    ]);
  });
});

describe("values", () => {
  test("a default counts", () => {
    expect(messages("require: {kv_cache_config.enable_block_reuse: true}", NIXL)).toEqual([]);
    expect(messages("forbid: {kv_cache_config: {enable_block_reuse: true}}", NIXL)).toEqual([
      "kv_cache_config.enable_block_reuse is true (the default), which is forbidden",
    ]);
  });

  test("a default that depends on the version ensures nothing, and an older version is left alone", () => {
    const policy = `require: {${RUNTIME}: PYTHON}`;
    expect(messages(policy, NIXL)).toEqual([`${RUNTIME} is not set, but must be PYTHON`]);
    for (const target of ["trtllm@1.2", "trtllm@1.4"]) expect(messages(policy, NIXL, { target })).toEqual([]);
  });

  test.each(["max_batch_size: ${SIZE}", "max_batch_size: many", "max_batch_sise: 4", ""])("%j is unknown", (line) => {
    for (const policy of ["require: {max_batch_size: 8}", "require: max_batch_size", "forbid: max_batch_size"]) {
      expect(found(policy, `${NIXL}${line}`)).toEqual([]);
    }
  });

  test("both sides convert as the loader does", () => {
    expect(
      found('require: {max_batch_size: "8", print_iter_log: 1}', `${NIXL}max_batch_size: 8.0\nprint_iter_log: "yes"`),
    ).toEqual([]);
  });

  test("a list is a choice, but for an option that is a list", () => {
    expect(found("require: {stream_interval: [1, 2]}", NIXL)).toEqual([]);
    expect(found("require: {stream_interval: [2, 3]}", NIXL)).toMatchObject([{ fix: { safe: false } }]);
    const sizes = `${NIXL}cuda_graph_config: {batch_sizes: [1, 2]}`;
    expect(found("require: {cuda_graph_config.batch_sizes: [1, 2]}", sizes)).toEqual([]);
    expect(found("require: {cuda_graph_config.batch_sizes: [[1], [2]]}", sizes)).toHaveLength(1);
  });

  test("match compares blocks key by key", () => {
    const file = serveFile({ decode: { cache_transceiver_config: { kv_transfer_timeout_ms: 5 } } });
    expect(messages("match: cache_transceiver_config", file)).toEqual([
      expect.stringContaining("kv_transfer_timeout_ms is 5 on decode"),
    ]);
  });

  test("match is silent on a value that may be the other side's default", () => {
    const file = serveFile({ decode: { cache_transceiver_config: { kv_transfer_timeout_ms: 60000 } } });
    const policy = "match: cache_transceiver_config.kv_transfer_timeout_ms";
    expect(found(policy, file)).toEqual([]);
    expect(found(policy, file, { target: "trtllm@1.3.0rc7" })).toHaveLength(1);
  });

  test("each absent option has a path of its own", () => {
    const findings = found(
      "roles: decode, require: {stream_interval: 2, kv_cache_config.dtype: fp8}",
      perfSanityFile(),
    );
    expect(findings.map(({ path }) => path)).toEqual([
      "worker_config.gen.stream_interval",
      "worker_config.gen.kv_cache_config.dtype",
    ]);
  });

  test("a known key can be required", () => {
    const files = under("require: {fork_size: 2}", `${NIXL}fork_size: 1`, "known-keys: fork_size");
    expect(findingsOf("policy/p", files)).toHaveLength(1);
  });
});

describe("scope", () => {
  const policy = "require: {stream_interval: 2}";

  test("files may name one file of a pair, and roles one worker", () => {
    expect(found(`files: "pre*", ${policy}`, workerFiles()).map(({ file }) => file)).toEqual(["prefill.yaml"]);
    expect(found(`roles: decode, ${policy}`, workerFiles()).map(({ file }) => file)).toEqual(["decode.yaml"]);
  });

  test("severity, message and rules apply as to any rule", () => {
    expect(found(`${policy}, severity: warning, message: We stream in pairs.`, NIXL)).toMatchObject([
      { severity: "warning", message: "stream_interval is 1 (the default), but must be 2: We stream in pairs" },
    ]);
    expect(found(`${policy}, severity: off`, NIXL)).toEqual([]);
    expect(findingsOf("policy/p", under(`${policy}, severity: off`, NIXL, "rules: {policy/p: info}"))).toMatchObject([
      { severity: "info" },
    ]);
  });

  test("rules and explain describe it", () => {
    const folder = project(under(`roles: decode, ${policy}`, NIXL));
    expect(folder.run(["rules"]).stdout).toMatch(/policy\/p +error +fix +stream_interval must be 2/);
    expect(folder.run(["explain", "policy/p"]).stdout).toContain("For decode workers");
  });
});

describe("flags and variables", () => {
  const sglang = (flags, changes) => recipeFile("sglang", { prefill: flags, decode: { ...flags } }, changes);

  test.each(["tp-size", "--tensor-parallel-size", "tensor_parallel_size"])("%s is one flag", (name) => {
    expect(fixed(`require: {${name}: 4}`, sglang({ tp_size: 2 }))).toBe(sglang({ tp_size: 4 }));
  });

  test("an option of another engine, or engines, leaves a worker alone", () => {
    expect(found("require: {kv_cache_config.dtype: fp8}", sglang({ tp_size: 4 }))).toEqual([]);
    expect(found("engines: vllm, require: {tensor-parallel-size: 2}", sglang({ tp_size: 4 }))).toEqual([]);
  });

  test("a switch that is written false is set in place", () => {
    const flags = (value) => sglang({ disable_radix_cache: value });
    expect(fixed("require: {disable-radix-cache: true}", flags(false))).toBe(flags(true));
    expect(fixed("require: {disable-radix-cache: false}", flags(true))).toBe(flags(false));
  });

  test("a switch with a no- form is switched off by it", () => {
    const vllm = (flags) => recipeFile("vllm", { prefill: { seed: 1, ...flags }, decode: { seed: 1, ...flags } });
    expect(fixed("require: {enable-prefix-caching: false}", vllm())).toBe(vllm({ "no-enable-prefix-caching": true }));
  });

  test("a variable compares as text", () => {
    const recipe = (value) => sglang({ tp_size: 4 }, { environment: { MODE: value } });
    expect(found("require: {env.MODE: 1}", recipe("1"))).toEqual([]);
    expect(fixed("require: {env.MODE: 1}", recipe("0"))).toBe(recipe("1"));
    expect(messages("require: env.OTHER", recipe("1"))).toEqual(Array(2).fill("OTHER is not set, but must be"));
    expect(found("require: env.OTHER", NIXL)).toEqual([]);
  });

  test("a secret is not printed", () => {
    const findings = found(
      "require: {env.HF_TOKEN: wanted9}",
      sglang({ tp_size: 4 }, { environment: { HF_TOKEN: "actual9" } }),
    );
    expect(findings).toHaveLength(1);
    expect(JSON.stringify(findings)).not.toMatch(/wanted9|actual9/);
  });
});

describe("fixes", () => {
  test("forbid removes a key, unless its default is forbidden too", () => {
    expect(fixed("forbid: print_iter_log", `${NIXL}print_iter_log: false`)).toBe(NIXL);
    expect(fixed("forbid: {print_iter_log: true}", `${NIXL}print_iter_log: true`)).toBe(NIXL);
    expect(fixed("forbid: {print_iter_log: false}", `${NIXL}print_iter_log: false`)).toBeUndefined();
  });

  test("two keys of a missing block share it", () => {
    const policy = "require: {kv_cache_config: {dtype: fp8, tokens_per_block: 64}}";
    expect(fixed(policy, NIXL)).toBe(`${NIXL}kv_cache_config:\n  dtype: fp8\n  tokens_per_block: 64\n`);
  });

  test.each(["PYTHON", "CPP"])("the key that nixl-requires-runtime adds as %s is there once", (runtime) => {
    const rest = "  kv_transfer_timeout_ms: 60000\n";
    const files = under(
      `require: {${RUNTIME}: PYTHON}`,
      NIXL + rest,
      `rules: {nixl-requires-runtime: {runtime: ${runtime}}}`,
    );
    expect(fixFiles(files)["config.yaml"]).toBe(`${NIXL}  transceiver_runtime: PYTHON\n${rest}`);
  });

  test("a recipe's base is not changed for the sake of one job", () => {
    const base = recipeFile("trtllm", workers({ decode: { stream_interval: 1 } })).replace(/^(?=.)/gm, "  ");
    const file = `base:\n${base}override_big:\n  backend: {trtllm_config: {decode: {max_batch_size: 64}}}`;
    const policy = "roles: decode, require: {stream_interval: 2}";
    expect(found(policy, file)).toMatchObject([{ fix: { safe: true } }]);
    expect(found(`when: {max_batch_size: 64}, ${policy}`, file)).toMatchObject([{ fix: { safe: false } }]);
  });

  test("a pair of files moves together, but an ignored peer is left alone", () => {
    const files = under(
      `require: {${RUNTIME}: PYTHON}`,
      workerFiles({ both: { cache_transceiver_config: { transceiver_runtime: "CPP" } } }),
    );
    expect(Object.keys(fixFiles(files)).sort()).toEqual(["decode.yaml", "prefill.yaml"]);
    files["decode.yaml"] += "# disagg-lint ignore-file policy/p -- later";
    expect(fixFiles(files)).toEqual({});
  });

  test("a block that is shared with a worker out of scope needs --unsafe-fixes", () => {
    const file = "context_servers:\n  kv_cache_config: &kv {dtype: auto}\ngeneration_servers:\n  kv_cache_config: *kv";
    const policy = "require: {kv_cache_config.dtype: fp8}";
    expect(found(policy, file)).toMatchObject([{ fix: { safe: true } }]);
    expect(found(`roles: decode, ${policy}`, file)).toMatchObject([{ fix: { safe: false } }]);
  });
});

test.each([
  [
    "require: {kv_cache_config.dtyp: fp8}",
    "1:26: kv_cache_config.dtyp is no option of TensorRT-LLM, SGLang or vLLM; did you mean kv_cache_config.dtype?",
  ],
  ["match: [transceiver_runtime]", `did you mean ${RUNTIME}?`],
  ["match: [worker_config.ctx.max_batch_size]", "did you mean max_batch_size?"],
  ["engines: sglang, forbid: [disable-radix-cach]", "is no option of SGLang; did you mean disable-radix-cache?"],
  ["match: [max_batch_size.x]", "is no option"],
  ["match: [constructor]", "is no option"],
  [`require: {${RUNTIME}: PYTON}`, "cannot be PYTON; did you mean PYTHON?"],
  ["when: {max_batch_size: big}, match: max_seq_len", "cannot be big; it must be a whole number"],
  ["require: {max_batch_size: }", "max_batch_size needs a value"],
  ["require: {max_batch_size: []}", "needs at least one value"],
  ["roles: [decod], match: max_seq_len", "must be prefill, decode or aggregated, not decod; did you mean decode?"],
  ["requires: {max_batch_size: 1}", "did you mean require?"],
  ["when: {max_batch_size: 1}", "checks nothing"],
  ["when: {kv_cache_config.dtype: fp8}, require: {page-size: 64}", "mixes the options of several engines"],
])("%s is a mistake", (policy, message) => {
  expect(mistakesIn(`policies: {p: {${policy}}}`)).toEqual([expect.stringContaining(message)]);
});
