export default function (pi) {
  const speaks = claim(process.cwd());
  const note = (content) => ({ customType: "onplan", content, display: false });
  let restoredBrief;

  // A handler gets the event, the session, and a function that passes a reply's notice on to the person.
  const on = (name, handler) =>
    pi.on(name, (event, ctx) => {
      if (!speaks()) return;
      const who = { session: ctx.sessionManager.getSessionId(), folder: ctx.cwd, pid: process.pid };
      return handler(event, who, (reply) => {
        if (reply.systemMessage) ctx.hasUI ? ctx.ui.notify(reply.systemMessage) : console.error(reply.systemMessage);
        return reply;
      });
    });
  const tell = ({ context }) => void (context && pi.sendMessage(note(context)));

  on("session_start", (event, who, shown) => {
    restoredBrief = undefined;
    tell(shown(ask("start", "start", who, { after_clear: event.reason === "new" })));
  });
  on("session_shutdown", (event, who) => void (event.reason === "new" && ask("event", "cleared", who)));
  on("input", (event, who, shown) =>
    tell(shown(ask("prompt", "prompt", who, { prompt: event.text, from_person: event.source !== "extension" }))),
  );

  on("session_compact", (_, who) => void (restoredBrief = ask("event", "brief", who).context));
  on("context", ({ messages }) => {
    if (!restoredBrief) return;
    // Always beside the summary, so that the provider's prompt cache holds.
    const place = messages.findIndex((message) => message.role === "compactionSummary") + 1;
    const brief = { role: "custom", ...note(restoredBrief), timestamp: 0 };
    return { messages: [...messages.slice(0, place), brief, ...messages.slice(place)] };
  });

  on("tool_call", (event, who, shown) => {
    process.env.PI_SESSION_ID = who.session; // the older Pi does not tell its shell
    const { deny, context } = shown(beforeTool(who, event.toolName, event.input));
    return deny ? { block: true, reason: deny } : tell({ context });
  });
  on("tool_result", (event, who) => {
    const error = event.isError ? event.content.map((part) => part.text).join("") : "";
    const { context } = afterTool(who, event.toolName, event.input, error);
    if (context) return { content: [...event.content, { type: "text", text: context }] };
  });

  on("agent_before_settle", (event, who, shown) => {
    if (event.outcome !== "completed") return;
    const { hold } = shown(ask("stop", "stop", who));
    if (hold) return { continue: true, entries: [...event.entries, { type: "custom_message", ...note(hold) }] };
  });
  // The older Pi has no such event. Its turns carry no `entries`.
  on("turn_end", (event, who, shown) => {
    if (event.entries || event.message.stopReason !== "stop") return;
    const { hold } = shown(ask("stop", "stop", who));
    if (hold) pi.sendMessage(note(hold), { deliverAs: "followUp" });
  });
}
