// Loads an installed shim in place of its host, and calls its handlers with recorded arguments.
// Reads { path, calls: [[handler, payload]] }. Prints all that the shim gave the host.
import { readFileSync } from "node:fs";

const { path, calls } = JSON.parse(readFileSync(0, "utf8"));
const shim = await import(`data:text/javascript,${encodeURIComponent(readFileSync(path, "utf8"))}`);
const given = [];
const give = async (value) => void given.push(value);
let handlers = {};
const on = (name, handler) => (handlers[name] = handler);

if (shim.Onplan) {
  const nothing = async () => ({});
  const client = { session: { get: nothing, message: nothing, prompt: give }, tui: { showToast: nothing } };
  handlers = await shim.Onplan({ client, directory: process.cwd() });
} else if (shim.default.register) {
  shim.default.register({ on, logger: { warn() {} } });
} else {
  shim.default({ on, sendMessage: give });
}

for (const [name, { event, ctx, input, output }] of calls) {
  const context = { ...ctx, sessionManager: { getSessionId: () => ctx.sessionId } };
  try {
    given.push(await (input ? handlers[name](input, output) : handlers[name](event, context)));
  } catch (error) {
    given.push({ thrown: error.message });
  }
  given.push(output);
}
console.log(JSON.stringify(given.filter(Boolean)));
