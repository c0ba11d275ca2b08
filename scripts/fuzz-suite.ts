// Usage: [SEED=N] tsx scripts/fuzz-suite.ts SECONDS
// Feeds generated text to the readers of waivers, list entries and stages, and prints the smallest that breaks one.
import fc from "fast-check";
import { PROPERTIES } from "./suite/properties.js";

const RUNS = 2000;

const seconds = Number(process.argv[2]);
if (!(seconds > 0)) {
  console.error("usage: [SEED=N] tsx scripts/fuzz-suite.ts SECONDS");
  process.exit(2);
}

const seed = Number(process.env.SEED ?? Date.now() % 2 ** 31);
const deadline = Date.now() + seconds * 1000;
let rounds = 0;
for (; Date.now() < deadline; rounds++) {
  for (const property of Object.values(PROPERTIES)) fc.assert(property, { seed: seed + rounds, numRuns: RUNS });
}
console.log(`seed ${seed}: ${rounds * RUNS * Object.keys(PROPERTIES).length} inputs, no fault`);
