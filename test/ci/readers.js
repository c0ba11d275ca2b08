import { execFileSync } from "node:child_process";

const XML_TO_JSON = `
import json, sys, xml.etree.ElementTree as tree
cases = [{"file": suite.get("name"), "name": case.get("name"), "outcome": next((c.tag for c in case), "passed"),
          "text": "".join(c.text or "" for c in case)}
         for suite in tree.fromstring(sys.stdin.buffer.read()) for case in suite]
print(json.dumps(cases))`;

/** The test cases, as Python's XML parser sees them. */
export function readJunit(text) {
  return JSON.parse(execFileSync("python3", ["-c", XML_TO_JSON], { input: text, encoding: "utf8" }));
}

function unescaped(text, characters) {
  return [...characters].reduce((result, char) => result.replaceAll(encodeURIComponent(char), char), text);
}

/** The commands that GitHub's runner would take from a log, by the grammar in its ActionCommand.cs. */
export function readCommands(log) {
  return log.split(/\r\n|\r|\n/).flatMap((line) => {
    const [, name, list = "", data] = /^\s*::([\w-]+)(?: (.*?))?::(.*)$/s.exec(line) ?? [];
    if (!name) return line.includes("##[") ? { name: "bracket form", data: line } : [];
    const pairs = list.split(",").map((pair) => /^([^=]*)=?(.*)$/s.exec(pair));
    const properties = Object.fromEntries(pairs.map(([, key, value]) => [key, unescaped(value, "\r\n:,%")]));
    return { name, ...properties, data: unescaped(data, "\r\n%") };
  });
}

/** A text after SARIF replacements, whose regions refer to the original. */
export function applyReplacements(text, replacements) {
  const lines = text.split(/(?<=\n)/);
  const offset = (line, column) => lines.slice(0, line - 1).join("").length + column - 1;
  return replacements.reduceRight((result, { deletedRegion: region, insertedContent }) => {
    const [start, end] = [offset(region.startLine, region.startColumn), offset(region.endLine, region.endColumn)];
    return result.slice(0, start) + insertedContent.text + result.slice(end);
  }, text);
}
