import type { Operation } from "./define.ts";
import { inboxOperations } from "./inbox.ts";
import { jobOperations } from "./jobs.ts";
import { lookingOperations } from "./looking.ts";

export const operations: Operation[] = [...inboxOperations, ...jobOperations, ...lookingOperations];
