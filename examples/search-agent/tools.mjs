/** Calls one of Kapso's tools over MCP. The server is stateless, so one POST is enough. */
export async function callTool(name, input) {
  const response = await fetch(process.env.KAPSO_TOOLS_URL, {
    method: "POST",
    headers: {
      authorization: `Bearer ${process.env.KAPSO_TOOLS_TOKEN}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } }),
  });
  if (!response.ok) throw new Error(`${name} failed with HTTP ${response.status}.`);

  const { result, error } = await response.json();
  const answer = error?.message ?? result.content.map(({ text }) => text).join("\n");
  if (error || result.isError) throw new Error(`${name} failed: ${answer}`);
  return answer;
}
