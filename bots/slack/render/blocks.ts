import type { types } from "@slack/bolt";
import type { Button, Part } from "../../cards/card.ts";
import { inline, orDash, printable } from "../../cards/text.ts";
import { contextBlock, escaped, type Fit, isInert, line, mrkdwn, plainText } from "./spans.ts";

const labelLimit = 200;
const figureLimit = 1500;
const fieldsInASection = 10;
const buttonLabelLimit = 75;

export function partBlocks(part: Part, fit: Fit): types.KnownBlock[] {
  switch (part.kind) {
    case "text":
      return line(part.spans, fit);
    case "note":
      return contextBlock(part.spans, fit);
    case "row":
      return [row(part, fit)];
    case "figures":
      return figures(part, fit);
  }
}

export function buttonBlocks(buttons: Button[], fit: Fit): types.KnownBlock[] {
  const elements = buttons.map(
    ({ label, action, style }): types.Button => ({
      type: "button",
      text: plainText(fit(orDash(inline(label)), buttonLabelLimit)),
      action_id: action,
      style,
    }),
  );
  return elements.length === 0 ? [] : [{ type: "actions", elements }];
}

/** A value is always inside a quote or a code block, so it cannot pass for a label. */
function row({ label, value, code }: Extract<Part, { kind: "row" }>, fit: Fit): types.KnownBlock {
  return {
    type: "rich_text",
    elements: [
      {
        type: "rich_text_section",
        elements: [{ type: "text", text: fit(orDash(inline(label)), labelLimit), style: { bold: true } }],
      },
      {
        type: code ? "rich_text_preformatted" : "rich_text_quote",
        elements: [{ type: "text", text: fit(orDash(printable(value))) }],
      },
    ],
  };
}

function figures(part: Extract<Part, { kind: "figures" }>, fit: Fit): types.KnownBlock[] {
  const fields = part.figures.map((figure) => {
    const label = fit(orDash(inline(figure.label)).trim(), labelLimit);
    const value = fit(orDash(inline(figure.value)), figureLimit);
    const canBeBold = isInert(label) && isInert(value);
    return canBeBold ? mrkdwn(`*${escaped(label)}*\n${escaped(value)}`) : plainText(`${label}\n${value}`);
  });
  return Array.from({ length: Math.ceil(fields.length / fieldsInASection) }, (_, section) => ({
    type: "section",
    fields: fields.slice(section * fieldsInASection, (section + 1) * fieldsInASection),
  }));
}
