import type { types } from "@slack/bolt";
import type { Field, Form } from "../../cards/card.ts";
import { cut, inline, orDash } from "../../cards/text.ts";
import { escaped, plainText } from "./spans.ts";

const limits = { title: 24, label: 2000, value: 3000 };

/** A form as a modal. Slack hands `origin` back with the submission. */
export function renderForm(form: Form, origin: string): types.ModalView {
  return {
    type: "modal",
    callback_id: form.action,
    private_metadata: origin,
    title: caption(form.title, limits.title),
    submit: caption(form.submit, limits.title),
    blocks: form.fields.map(input),
  };
}

function input({ name, label, hint, value = "", required = false, multiline = false }: Field): types.InputBlock {
  // A value that was cut to fit would be submitted as if the person had meant it.
  const tooLong = value.length > limits.value;
  const help = tooLong ? "The current value is too long to show here." : hint;
  return {
    type: "input",
    block_id: name,
    optional: !required,
    label: caption(label, limits.label),
    hint: help ? caption(help, limits.label) : undefined,
    element: {
      type: "plain_text_input",
      action_id: "value",
      multiline: multiline || value.includes("\n"),
      initial_value: tooLong || value === "" ? undefined : value.replace(/\p{Cs}/gu, "\ufffd"),
    },
  };
}

function caption(text: string, limit: number): types.PlainTextElement {
  return plainText(cut(orDash(inline(text)), limit, escaped));
}
