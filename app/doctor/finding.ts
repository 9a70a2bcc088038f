/** What a check finds. One that fails throws, with the cause and the fix. */
export type Finding = string | { warning: string };
