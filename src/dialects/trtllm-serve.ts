import { type Deployment, deploymentOf, type YamlFile } from "../model/deployment.js";
import { Options } from "../model/options.js";
import { shapeOf } from "../schema/shape.js";
import { entryOf, mapAt, withEntries } from "../yaml/tree.js";
import type { Dialect, Surroundings } from "./dialect.js";
import { liftWorker, without } from "./lift-worker.js";

const SECTIONS = [
  ["prefill", "context_servers"],
  ["decode", "generation_servers"],
] as const;

function lift({ parsed }: YamlFile, surroundings: Surroundings): Deployment[] {
  const [root] = parsed.documents;
  if (!root) return [];
  const shape = shapeOf("trtllm-serve");
  const sectionKeys = shapeOf("trtllm-serve", "section").keys;
  const launch = new Options({ root, shape, at: root, knowledge: surroundings.knowledge(shape.file) });
  const workers = SECTIONS.flatMap(([role, key]) => {
    const at = entryOf(root, key)?.key;
    const section = mapAt(root, key);
    if (!at || !section || root.kind !== "map") return [];
    const inherited = without(root, shape.keys).entries;
    const merged = withEntries(section, new Map([...inherited, ...without(section, sectionKeys).entries]));
    const instances = launch.number(`${key}.num_instances`);
    const neighbours = [...sectionKeys, ...shape.keys];
    return [liftWorker({ engine: "trtllm", role, at, root: merged, instances, neighbours }, surroundings)];
  });
  const server = { scheduleStyle: launch.text("schedule_style") };
  return [deploymentOf({ at: root, layout: "disaggregated", workers, launch, server })];
}

export const trtllmServe: Dialect = {
  id: "trtllm-serve",
  isYaml: true,
  recognises: ({ parsed }) => SECTIONS.some(([, key]) => mapAt(parsed.documents[0], key)),
  resembles: (topKeys) => SECTIONS.some(([, key]) => topKeys.has(key)),
  lift,
};
