// The agent of the recorded campaigns. It asks once, and on its return proves that it has its memory and the reply.
import { readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const { KAPSO_RESUMED, KAPSO_SESSION_DIR, KAPSO_TOOLS_URL, KAPSO_TOOLS_TOKEN } = process.env;
const prompt = await text(process.stdin);

if (KAPSO_RESUMED) {
  if (prompt.includes("> a year later")) writeFileSync("score.txt", readFileSync(`${KAPSO_SESSION_DIR}/planned`));
  console.log("<code_changes_summary>Went on as planned.</code_changes_summary>");
} else {
  writeFileSync(`${KAPSO_SESSION_DIR}/planned`, "0.9\n");
  const requests = [{ key: "env:KEY", hit: "401", tried: "Twice.", fix: "Add it.", next_steps: "Write the score." }];
  await fetch(KAPSO_TOOLS_URL, {
    method: "POST",
    headers: { authorization: `Bearer ${KAPSO_TOOLS_TOKEN}` },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "request_from_user", arguments: { requests } },
    }),
  });
  console.log("Waiting.");
}
