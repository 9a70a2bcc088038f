import type { Operation } from "./operation.ts";
import { inboxOperations } from "./operations/inbox.ts";
import { jobOperations } from "./operations/jobs.ts";
import { lookingOperations } from "./operations/looking.ts";

export const operations: Operation[] = [...inboxOperations, ...jobOperations, ...lookingOperations];
