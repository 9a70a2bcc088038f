// The agent of the recorded campaigns. The objective says what it does. RECORDING is set only while they are recorded.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const { KAPSO_ROLE, KAPSO_EXPERIMENT, KAPSO_SESSION_DIR, KAPSO_TOOLS_URL, KAPSO_TOOLS_TOKEN, RECORDING } = process.env;
const prompt = await text(process.stdin);
const notes = `${KAPSO_SESSION_DIR}/planned`;

if (KAPSO_ROLE === "draft") {
  mkdirSync("kapso_evaluation", { recursive: true });
  writeFileSync("kapso_evaluation/evaluate.sh", 'echo "score: $(cat score.txt)"\n');
  console.log("<evaluate>sh kapso_evaluation/evaluate.sh</evaluate><direction>maximize</direction>");
  console.log("<measures>The number in score.txt.</measures>");
} else if (existsSync(notes)) {
  // Only a session that has kept its notes scores 0.95.
  setScore(readFileSync(notes, "utf8"));
} else if (prompt.includes("but ask first")) {
  writeFileSync(notes, "0.95");
  const requests = [{ key: "env:KEY", hit: "401", tried: "Twice.", fix: "Add it.", next_steps: "Write the score." }];
  await callTool("request_from_user", { requests });
  console.log("Waiting.");
} else if (RECORDING && prompt.includes("but take long")) {
  writeFileSync(notes, "0.95");
  await callTool("notify_user", { message: "This will take a while." });
  setInterval(() => {}, 1000);
} else if (RECORDING && prompt.includes("but fail to start")) {
  process.exit(127);
} else {
  setScore(prompt.includes("but lose first") && KAPSO_EXPERIMENT === "0" ? "0.4" : "0.9");
}

function setScore(score) {
  writeFileSync("score.txt", `${score}\n`);
  console.log(`<code_changes_summary>Set it to ${score}.</code_changes_summary><score>${score}</score>`);
  console.log("<cost_usd>0.25</cost_usd>");
}

function callTool(name, input) {
  return fetch(KAPSO_TOOLS_URL, {
    method: "POST",
    headers: { authorization: `Bearer ${KAPSO_TOOLS_TOKEN}` },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } }),
  });
}
