import { type APIModalInteractionResponseCallbackData, ComponentType, TextInputStyle } from "discord.js";
import type { Form } from "../../cards/card.ts";
import { cut, inline, orDash } from "../../cards/text.ts";

const limits = { fields: 5, title: 45, label: 45, hint: 100, value: 4000 };

/** A form as a modal. Discord chooses the submit button's label. */
export function renderForm({ action, title, fields }: Form): APIModalInteractionResponseCallbackData {
  return {
    custom_id: action,
    title: cut(orDash(inline(title)), limits.title),
    components: fields.slice(0, limits.fields).map(({ name, label, hint, value = "", required, multiline }) => ({
      type: ComponentType.Label,
      label: cut(orDash(inline(label)), limits.label),
      description: hint?.trim() ? cut(inline(hint), limits.hint) : undefined,
      component: {
        type: ComponentType.TextInput,
        custom_id: name,
        style: multiline || value.includes("\n") ? TextInputStyle.Paragraph : TextInputStyle.Short,
        required: required ?? false,
        // A value that was cut would be submitted as if it were whole, so one that is too long is left out.
        value: value.trim() && value.length <= limits.value ? value.replace(/\p{Cs}/gu, "\ufffd") : undefined,
      },
    })),
  };
}
