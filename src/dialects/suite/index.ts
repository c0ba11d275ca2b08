import { basename, dirname } from "node:path";
import { deploymentOf, type YamlFile } from "../../model/deployment.js";
import { Options } from "../../model/options.js";
import { shapeOf } from "../../schema/shape.js";
import { child, itemsAt, type Source } from "../../yaml/tree.js";
import type { Dialect } from "../dialect.js";

export const WAIVES_NAME = "waives.txt";
export const STAGE_FILE_NAMES = ["L0_Test.groovy", "test_stage_configs.json"];

function isInTestDb({ path }: Source): boolean {
  return basename(dirname(path)) === "test-db" && path.endsWith(".yml");
}

const testDb: Dialect = {
  id: "test-db",
  isYaml: true,
  recognises({ source, parsed: { documents } }) {
    const [root] = documents;
    if (root?.kind !== "map" || root.entries.size > 3 || !(root.entries.has("version") || isInTestDb(source))) {
      return false;
    }
    return [...root.entries.values()].some(({ value }) =>
      itemsAt(value).some((block) => child(block, "tests") && (child(block, "condition") || isInTestDb(source))),
    );
  },
  resembles: (topKeys, source) =>
    (topKeys.has("version") || isInTestDb(source)) &&
    /^[ -]{0,8}condition:/m.test(source.text) &&
    source.text.includes("tests:"),
  /** A list deploys nothing. Its keys are handed over so that they are checked against the schema. */
  lift({ parsed }, surroundings) {
    const [root] = parsed.documents;
    if (!root) return [];
    const shape = shapeOf("test-db");
    const launch = new Options({ root, shape, at: root, knowledge: surroundings.knowledge(shape.file) });
    return [deploymentOf({ at: root, layout: "unknown", workers: [], launch })];
  },
};

/** A format that only the suite's readers look into. */
function textDialect(id: "waives" | "stages", names: readonly string[]): Dialect {
  const isNamed = ({ path }: YamlFile["source"]): boolean => names.includes(basename(path));
  return {
    id,
    isYaml: false,
    recognises: ({ source }) => isNamed(source),
    resembles: (_, source) => isNamed(source),
    lift: () => [],
  };
}

export const SUITE_DIALECTS: readonly Dialect[] = [
  textDialect("waives", [WAIVES_NAME]),
  textDialect("stages", STAGE_FILE_NAMES),
  testDb,
];
