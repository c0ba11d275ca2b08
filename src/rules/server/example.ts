import { dedent } from "../prose.js";

/** A server file for examples: `head`, then two sections with one URL each and the extra keys. */
export function serverExample(head: string, context = "", generation = ""): string {
  const section = (name: string, port: number, extra: string): string =>
    `${name}:\n  urls: ["localhost:${port}"]\n${extra && dedent(extra).replace(/^(?=.)/gm, "  ")}`;
  const sections = [section("context_servers", 8001, context), section("generation_servers", 8002, generation)];
  return (head && dedent(head)) + sections.join("");
}
