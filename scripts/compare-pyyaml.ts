// Usage: tsx scripts/compare-pyyaml.ts DIR
// Compares our values with the real PyYAML's, and the fast reader's tree with the full reader's.
import { yamlFilesUnder } from "./yaml/files.js";
import { differencesFromPyYaml } from "./yaml/pyyaml.js";
import { compareReaders } from "./yaml/readers.js";

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error("usage: tsx scripts/compare-pyyaml.ts DIR");
  process.exit(2);
}

const files = yamlFilesUnder(folder);
const differences = differencesFromPyYaml(files.map(({ text }) => text));
for (const { index, ours, theirs } of differences) {
  const how = ours === "null" ? "only PyYAML reads it" : theirs === "null" ? "only we read it" : "the values differ";
  console.log(`${files[index]?.path}: ${how}`);
}

const counts = { same: 0, declined: 0, different: 0 };
for (const { path, text } of files) {
  const outcome = compareReaders(text);
  counts[outcome]++;
  if (outcome !== "same") console.log(`${path}: fast reader ${outcome}`);
}

console.log(`${files.length} files, of which ${differences.length} differ from PyYAML`);
console.log(`fast reader: ${counts.same} same, ${counts.declined} declined, ${counts.different} different`);
process.exitCode = differences.length + counts.different > 0 || files.length === 0 ? 1 : 0;
