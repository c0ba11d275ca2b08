// npm runs this after `npm install` in a clone, and when it installs from a git URL.
// A global install, which is what pre-commit does, comes here without the build tools.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/esbuild") || !existsSync("node_modules/tsx")) {
  execSync("npm ci --global=false --prefix . --include=dev --ignore-scripts --no-dry-run", { stdio: ["ignore", 2, 2] });
}
// To standard error, since `npm pack` prints its result on standard output.
execSync("npm run --silent --global=false build", { stdio: ["ignore", 2, 2] });
