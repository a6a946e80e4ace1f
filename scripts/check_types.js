// Type-checks every script that is linted. biome.json lists the older ones that are not.
//
// tsc cannot do this alone: it also reports on each file that a checked one imports.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import ts from "typescript";

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** @type {string[]} */
const patterns = readJson("biome.json").files.includes;
const unchecked = patterns.filter((one) => one.startsWith("!")).map((one) => resolve(one.slice(1)));
const config = ts.parseJsonConfigFileContent(readJson("jsconfig.json"), ts.sys, ".");
const program = ts.createProgram(config.fileNames, config.options);
const checked = config.fileNames.filter((name) => !unchecked.includes(resolve(name)));
const problems = ts.sortAndDeduplicateDiagnostics([
  ...config.errors,
  ...checked.flatMap((name) => ts.getPreEmitDiagnostics(program, program.getSourceFile(name))),
]);

process.stdout.write(ts.formatDiagnostics(problems, ts.createCompilerHost(config.options)));
console.log(`Checked the types of ${checked.length} files. Errors: ${problems.length}.`);
process.exitCode = problems.length ? 1 : 0;
