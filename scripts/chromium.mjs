const names = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** The browser that the console's tests and benchmark drive. */
export function findChromium(findProgram) {
  return names.map((name) => findProgram(name, process.env)).find(Boolean);
}
