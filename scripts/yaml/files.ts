import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decode } from "../../src/yaml/encoding.js";
import type { Source } from "../../src/yaml/tree.js";

/** Every YAML file under a folder that can be decoded. */
export function yamlFilesUnder(folder: string): Source[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.ya?ml$/.test(entry.name))
    .flatMap((entry) => {
      const path = join(entry.parentPath, entry.name);
      const decoded = decode(readFileSync(path));
      return "text" in decoded ? [{ path, text: decoded.text }] : [];
    });
}
