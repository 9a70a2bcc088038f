import { z } from "zod";

const Message = z.object({
  id: z.union([z.number(), z.string()]),
  method: z.string().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});
type Message = z.infer<typeof Message>;

export interface Rpc {
  /** Stays pending if the program ends first. */
  call(method: string, params: object): Promise<unknown>;
  /** Takes a response or a request. False for anything else. */
  hear(message: unknown): boolean;
}

/** The client's half of the app server's JSON-RPC. */
export function openRpc(send: (message: object) => void): Rpc {
  const waiting = new Map<Message["id"], (response: Message) => void>();
  let lastId = 0;
  return {
    call(method, params) {
      const id = ++lastId;
      send({ id, method, params });
      return new Promise((resolve, reject) => {
        waiting.set(id, ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result)));
      });
    },
    hear(raw) {
      const { data: message } = Message.safeParse(raw);
      if (!message) return false;
      if (message.method) {
        // It wants a person's answer, and would wait for ever without one.
        send({ id: message.id, error: { code: -32601, message: `Nobody here answers ${message.method}.` } });
      } else {
        waiting.get(message.id)?.(message);
        waiting.delete(message.id);
      }
      return true;
    },
  };
}
