import { ENGINES, type Engine, isEngine, isVersion } from "./version.js";

export interface Target {
  readonly engine: Engine;
  readonly version: string;
}

/** What `ENGINE@MAJOR.MINOR` stands for. A series that is not listed stands for its first release. */
const NEWEST_OF_SERIES: Readonly<Record<string, string>> = {
  "trtllm@1.0": "1.0.0",
  "trtllm@1.1": "1.1.0",
  "trtllm@1.2": "1.2.1",
  "trtllm@1.3": "1.3.0rc29",
  "trtllm@1.4": "1.4.0rc4",
  "sglang@0.5": "0.5.23",
  "vllm@0.14": "0.14.1",
  "vllm@0.17": "0.17.1",
  "vllm@0.20": "0.20.1",
};

export function parseTarget(text: string): Target | { readonly problem: string } {
  const [engine, written = "", ...rest] = text.split("@");
  if (!isEngine(engine)) {
    return { problem: `a target is ENGINE@VERSION, such as trtllm@1.4; the engines are ${ENGINES.join(", ")}` };
  }
  const version = written.replace(/^v/, "");
  if (rest.length > 0 || !version.includes(".") || !isVersion(version)) {
    return { problem: `a target needs a version of at least MAJOR.MINOR, such as ${engine}@${exampleVersion(engine)}` };
  }
  if (!/^\d+\.\d+$/.test(version)) return { engine, version };
  return { engine, version: NEWEST_OF_SERIES[`${engine}@${version}`] ?? `${version}.0` };
}

export function exampleVersion(engine: Engine): string {
  return { trtllm: "1.3.0rc24", sglang: "0.5.10", vllm: "0.20.1" }[engine];
}
