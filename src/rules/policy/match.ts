import type { Deployment } from "../../model/deployment.js";
import type { Pair } from "../../model/worker.js";
import type { Report } from "../rule.js";
import { isAmong, observe, type PolicyOption, stateOf } from "./option.js";

/** One report for each difference. Blocks that both workers have are compared key by key. */
export function mismatches(option: PolicyOption, pair: Pair, deployment: Deployment): Report[] {
  const prefill = observe(option, pair.prefill, deployment);
  const decode = observe(option, pair.decode, deployment);
  if (prefill.origin === "unknown" || decode.origin === "unknown") return [];
  if (isAmong(prefill.value, [{}]) && isAmong(decode.value, [{}])) {
    const keys = [prefill, decode].flatMap(({ entry }) =>
      entry?.value.kind === "map" ? [...entry.value.entries.keys()] : [],
    );
    return [...new Set(keys)].flatMap((key) =>
      mismatches({ ...option, path: `${option.path}.${key}`, shape: option.shape?.child(key) }, pair, deployment),
    );
  }
  if (isAmong(prefill.value, [decode.value])) return [];
  const sides = [
    { role: "decode", seen: decode },
    { role: "prefill", seen: prefill },
  ] as const;
  const [main, other] = decode.origin === "written" || prefill.origin !== "written" ? sides : [sides[1], sides[0]];
  const { name } = main.seen;
  return [
    {
      at: main.seen.at,
      label: main.role,
      related: [{ at: other.seen.at, message: other.role }],
      message: `${name} is ${stateOf(option, decode)} on decode, but ${stateOf(option, prefill)} on prefill`,
      help: `Set ${name} alike on both.`,
    },
  ];
}
