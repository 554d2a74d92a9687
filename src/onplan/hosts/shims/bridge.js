import { spawnSync } from "node:child_process";

// Runs one of onplan's hooks and returns its reply: { context, deny, hold, systemMessage }.
// It blocks, because the older Pi waits for no handler.
function ask(moment, kind, who, fields) {
  const [program, ...args] =
    process.platform === "win32" ? ["onplan", "hook", HOST, moment] : ["sh", "-c", COMMAND, "sh", moment];
  const { stdout } = spawnSync(program, args, {
    cwd: who.folder,
    env: { ...process.env, CLAUDE_PROJECT_DIR: "" },
    input: JSON.stringify({ kind, ...who, ...fields }),
    encoding: "utf8",
    timeout: TIMEOUT_SECONDS * 1000,
  });
  try {
    return JSON.parse(stdout || "{}") ?? {};
  } catch {
    return { systemMessage: "onplan's hook gave no answer, so nothing was enforced. Run onplan doctor." };
  }
}

function beforeTool(who, tool, input) {
  const moment = tool.includes("onplan") ? "always" : TOOLS[tool];
  return moment && moment !== "lookup" ? ask(moment, "before_tool", who, { tool, input }) : {};
}

function afterTool(who, tool, input, error) {
  const matters = TOOLS[tool] === "lookup" || (TOOLS[tool] === "shell" && error);
  return matters ? ask("event", "after_tool", who, { tool, input, error }) : {};
}

// Hosts load both a project's copy of this file and the user's. The one loaded last speaks for a folder.
function claim(folder) {
  const speakers = (globalThis[Symbol.for("onplan.speakers")] ??= new Map());
  const token = {};
  speakers.set(folder, token);
  return () => speakers.get(folder) === token;
}
