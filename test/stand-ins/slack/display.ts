import type { Json } from "./workspace.ts";

const emojiNames = new Map([
  ["✅", "white_check_mark"],
  ["✔️", "heavy_check_mark"],
  ["✔", "heavy_check_mark"],
  ["☑️", "ballot_box_with_check"],
  ["❌", "x"],
  ["👀", "eyes"],
  ["👍", "+1"],
  ["👍🏼", "+1::skin-tone-3"],
  ["👎", "-1"],
  ["🎉", "tada"],
]);

export const nameOfEmoji = (emoji: string) => emojiNames.get(emoji) ?? emoji;
export const emojiOfName = (name: string) => [...emojiNames].find(([, known]) => known === name)?.[0] ?? name;

/** What a client shows. Formatting is consumed, so text that was read as markup does not come back as it went in. */
export function visibleText({ text, blocks }: Json): string {
  return blocks?.length ? blocks.flatMap(linesOf).join("\n") : showMrkdwn(text);
}

export function buttonsOf({ blocks = [] }: Json): Json[] {
  return blocks.flatMap((block: Json) => (block.type === "actions" ? block.elements : []));
}

/** The lines that a reader would take for a row's label: wholly bold, and outside any quote or code box. */
export function rowLabelsOf({ blocks = [] }: Json): string[] {
  return blocks.flatMap(function labelsIn(node: Json): string[] {
    if (node.type === "mrkdwn") return [...node.text.matchAll(/^\*(.+)\*$/gm)].map(([, label]) => label);
    if (node.type !== "rich_text_section") return childrenOf(node).flatMap(labelsIn);
    const isBold = node.elements.every((element: Json) => element.style?.bold);
    return isBold ? node.elements.map(showInline).join("").split("\n") : [];
  });
}

/** Who Slack notifies: from the blocks, and from the top-level text too. */
export function pingsOf({ text = "", blocks = [], link_names, parse }: Json): string[] {
  const findsNames = String(link_names) === "true" || parse === "full";
  return [...new Set([...pingsInMarkup(text, findsNames), ...blocks.flatMap(pingsInBlock)])];
}

/** Typed text as Slack's client sends it: escaped, with addresses made links. Mention markup passes through. */
export function encode(typed: string): string {
  const escapeAll = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return typed.replace(/<@U\w+>|https?:\/\/[^\s<>|"“”]+|[&<>]/g, (match) => {
    if (match.startsWith("<@")) return match;
    if (match.length === 1) return escapeAll(match);
    const shortened = /^https:\/\/(.+?)\?/.exec(match)?.[1];
    return `<${escapeAll(match)}${shortened ? `|${escapeAll(shortened)}` : ""}>`;
  });
}

function linesOf(block: Json): string[] {
  switch (block.type) {
    case "rich_text":
      return block.elements.map((paragraph: Json) => paragraph.elements.map(showInline).join(""));
    case "context":
      return [block.elements.map(showText).join(" ")];
    case "header":
    case "section":
      return [block.text, ...(block.fields ?? [])].filter(Boolean).map(showText);
    default:
      return [];
  }
}

function showInline(element: Json): string {
  if (element.type === "user") return `<@${element.user_id}>`;
  if (element.type === "broadcast") return `@${element.range}`;
  return element.text ?? element.url;
}

function showText({ type, text, emoji }: Json): string {
  if (type === "mrkdwn") return showMrkdwn(text);
  return emoji === false ? text : showEmoji(text);
}

function showMrkdwn(text: string): string {
  return showEmoji(text.replace(/<(?!@)([^<>|]*)(?:\|([^<>]*))?>/g, (_, target, label) => label ?? target))
    .replace(/(?<![\p{L}\p{N}])([*_~`])([^\n]+?)\1(?![\p{L}\p{N}])/gu, "$2")
    .replace(/^&gt; ?/gm, "")
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&amp;", "&");
}

function showEmoji(text: string): string {
  return text.replace(/:([\w+-]+):/g, (code, name) => (emojiOfName(name) === name ? code : emojiOfName(name)));
}

function pingsInBlock(node: Json): string[] {
  if (node.type === "user") return [node.user_id];
  if (node.type === "broadcast") return [node.range];
  if (node.type === "mrkdwn") return pingsInMarkup(node.text, !node.verbatim);
  return childrenOf(node).flatMap(pingsInBlock);
}

function childrenOf({ text, elements = [], fields = [] }: Json): Json[] {
  return [text, ...elements, ...fields].filter((child) => typeof child === "object");
}

function pingsInMarkup(text: string, findsNames: boolean): string[] {
  const marked = [...text.matchAll(/<[@!]([\w^]+)(?:\|[^<>]*)?>/g)];
  const named = findsNames ? [...text.matchAll(/@(channel|here|everyone)\b/g)] : [];
  return [...marked, ...named].map(([, who]) => who as string);
}
