// A DeepSeek Harness plugin: adds what the user's own messages mention. `atref hook dsh --print-config` prints its patch.

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";

export const name = "atref";

const TIMEOUT_MS = 30_000;
const MAX_ANSWER_BYTES = 64 << 20;

export function apply(ctx, { command = ["atref", "hook", "dsh"] } = {}) {
  ctx.on("agent/pre-step", async ({ agent, signal }, next) => {
    const decision = await next();
    if (decision.kind !== "enter") return decision;
    const messages = [];
    for (const message of decision.messages) {
      try {
        const isNew = message.source?.kind === "user" && messages.at(-1)?.source?.kind !== "plugin:atref";
        const prompt = isNew
          ? message.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n\n")
          : "";
        const { context, receipt } = /[@＠]/.test(prompt)
          ? await ask(command, { prompt, cwd: agent.session.header.cwd }, signal)
          : {};
        if (receipt) ctx.logger.info("%s", receipt);
        // The Harness shows a notice's summary to the person, and sends only the content to the model.
        const source = { kind: "plugin:atref", form: "notice", summary: receipt };
        if (context)
          messages.push({ id: randomUUID(), role: "user", source, content: [{ type: "text", text: context }] });
      } catch (error) {
        ctx.logger.warn("atref failed, and the turn goes on without it: %s", error.message);
      }
      messages.push(message);
    }
    return { ...decision, messages };
  });
}

async function ask([program, ...words], call, signal) {
  const output = await new Promise((resolve, reject) => {
    const options = { signal, timeout: TIMEOUT_MS, maxBuffer: MAX_ANSWER_BYTES, windowsHide: true };
    const child = execFile(program, words, options, (error, stdout) => (error ? reject(error) : resolve(stdout)));
    child.stdin.on("error", reject).end(JSON.stringify(call));
  });
  const answer = JSON.parse(output || "{}");
  if (answer.error) throw new Error(answer.error);
  return answer;
}
