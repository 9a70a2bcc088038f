import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { type ApiOperation, apiOperations, perform } from "../../src/operations/operations.ts";
import { Problem } from "../../src/views/api-shapes.ts";
import { contextOf } from "../http/auth.ts";

type Fields = Record<string, unknown>;

export function apiRoutes(server: FastifyInstance): void {
  for (const operation of apiOperations) addRoute(server, operation);
  server.get("/api/openapi.json", { schema: { hide: true } }, async () => server.swagger());
}

function addRoute(server: FastifyInstance, operation: ApiOperation): void {
  const { name, summary, route, input, query = [], output } = operation;
  const [method = "", url = ""] = route.split(" ");
  const inPath = (field: string): boolean => url.split("/").includes(`:${field}`);
  const fields = (where: (field: string) => boolean): z.ZodObject =>
    z.strictObject(Object.fromEntries(Object.entries(input).filter(([field]) => where(field))));
  const rest = fields((field) => !inPath(field));
  const parts =
    method === "POST" ? { body: rest, querystring: fields((field) => query.includes(field)) } : { querystring: rest };

  server.route({
    method,
    url,
    schema: {
      operationId: name,
      summary,
      params: fields(inPath),
      ...parts,
      response: { 200: output, default: Problem },
    },
    async preValidation(request) {
      request.body ??= {};
    },
    async handler(request) {
      // A switch that is off in a POST's query must not undo the body's.
      const asked = Object.entries(request.query as Fields).filter(([, value]) => method !== "POST" || value !== false);
      const body = method === "POST" ? (request.body as Fields) : {};
      return perform(contextOf(request), operation, {
        ...body,
        ...Object.fromEntries(asked),
        ...(request.params as Fields),
      });
    },
  });
}
