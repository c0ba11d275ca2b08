import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { rulePages } from "./rule-pages.js";

const FOLDER = "docs/rules";

const pages = rulePages();
rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER);
for (const [name, text] of pages) writeFileSync(`${FOLDER}/${name}`, text);
