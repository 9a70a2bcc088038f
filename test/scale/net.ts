import { once } from "node:events";
import { type AddressInfo, createConnection, createServer, type Socket } from "node:net";

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A port on loopback, or a unix socket's path. */
type Address = number | string;

/** Passes each connection on to wherever `target` says. Null refuses it. */
export async function relay(at: Address, target: () => Address | null) {
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
    const to = target();
    if (to === null) return near.destroy();
    const far = createConnection({ ...optionsFor(to), allowHalfOpen: true, noDelay: true });
    for (const [from, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on("error", () => other.destroy()).on("close", () => sockets.delete(from));
      from.pipe(other);
    }
  });
  await once(server.listen(optionsFor(at)), "listening");

  function drop() {
    for (const socket of sockets) socket.destroy();
  }
  return {
    port: (server.address() as AddressInfo).port,
    drop,
    close() {
      server.close();
      drop();
    },
  };
}

const optionsFor = (address: Address) =>
  typeof address === "number" ? { host: "127.0.0.1", port: address } : { path: address };
