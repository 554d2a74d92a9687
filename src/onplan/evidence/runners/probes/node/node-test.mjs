// A reporter for node:test. It prints nothing.
import path from "node:path";
import { fileURLToPath } from "node:url";
import probe from "./probe.cjs";

const asPath = (file) => (file?.startsWith("file:") ? fileURLToPath(file) : file && path.resolve(file));

export default async function* (events) {
  if (!probe.settings("node:test")) {
    for await (const _ of events);
    return;
  }
  const report = new probe.Report("node");
  const titles = [];
  const printed = new Map();
  const filesWithTests = new Set();
  let isWhole = true;
  for await (const { type, data } of events) {
    const file = asPath(data?.file);
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:stderr") printed.set(file, `${printed.get(file) || ""}${data.message}\n`.slice(-20000));
    if (type !== "test:pass" && type !== "test:fail") continue;
    const hasFailed = type === "test:fail";
    const error = data.details?.error;
    if (data.nesting === 0 && path.resolve(data.name) === file) {
      // The file itself is reported when it has no tests, or when its process fails.
      if (!hasFailed || error?.failureType === "subtestsFailed") continue;
      const text = printed.get(file) || "";
      const thrown = text.match(/^\w*Error\b.*/m)?.[0];
      const isUnloadable = Boolean(thrown) && !filesWithTests.has(file);
      isWhole &&= isUnloadable;
      report.add({ file, outcome: isUnloadable ? "unloadable" : "failed", error: thrown || text || error?.message });
      continue;
    }
    filesWithTests.add(file);
    const isSkipped = Boolean(data.skip || data.todo || data.expectFailure) || data.skip === "" || data.todo === "";
    if (error?.failureType === "subtestsFailed") continue;
    if (data.details?.type === "suite" && !hasFailed && !isSkipped) continue;
    report.add({
      file,
      title: [...titles.slice(0, data.nesting), data.name].join(" > "),
      name: data.name,
      line: data.line,
      outcome: isSkipped ? "skipped" : hasFailed ? "failed" : "passed",
      ...(hasFailed && probe.failure(error?.cause ?? error)),
    });
  }
  report.end(isWhole);
}
