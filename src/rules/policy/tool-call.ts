/** A step that an agent is about to take, in words that do not depend on its program. */
export interface ToolCall {
  /** `shell`, `edit`, `web`, `mcp:<server>/<tool>`, or else the program's own name for the tool. */
  tool: string;
  /**
   * The call to the letter: the shell line, the path with the change on the lines below it, the URL, or the input as
   * JSON.
   */
  command: string;
  /** Whether web pages or outside tools' results have entered this turn. */
  untrusted: boolean;
}
