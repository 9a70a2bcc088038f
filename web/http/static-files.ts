// @fastify/static, which wraps this package, depends on others that need Node 22.
import send from "@fastify/send";
import type { FastifyReply } from "fastify";

/** npm gives every file of a package the same time, so a validator made from it would outlast an upgrade. */
const options = { index: false, dotfiles: "ignore", etag: false, lastModified: false, cacheControl: false } as const;

/** Answers with a file inside `root`. It answers nothing, and returns false, when there is no such file. */
export async function sendFile(reply: FastifyReply, root: string, path: string, headers = {}): Promise<boolean> {
  const found = await send(reply.request.raw, encodeURIComponent(path), { ...options, root });
  if (found.type !== "file") return false;
  await reply
    .code(found.statusCode)
    .headers({ ...found.headers, ...headers })
    .send(found.stream);
  return true;
}
