import { effect, signal } from "@preact/signals";

const themes = ["system", "light", "dark"] as const;

export const theme = signal(themes.find((name) => name === localStorage.getItem("theme")) ?? "system");

export function nextTheme(): void {
  theme.value = themes[themes.indexOf(theme.value) + 1] ?? "system";
  localStorage.setItem("theme", theme.value);
}

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});
