import { createRequire } from "node:module";
import { type Campaign, closedExperiments } from "../../src/model/campaign.ts";
import { baselineScore, candidateOf } from "../../src/rules/search/ranking.ts";
import { chartSvg, type Scores } from "./chart-svg.ts";

/** Score against experiment, as a PNG. Null when there is no experiment, or no score at all, to draw. */
export async function chartOf(campaign: Campaign): Promise<Uint8Array | null> {
  const points = closedExperiments(campaign).map((experiment) => ({
    number: experiment.number,
    score: candidateOf(campaign, experiment)?.score ?? null,
    gained: experiment.gained,
  }));
  const { target, direction } = campaign.brief;
  const baseline = baselineScore(campaign);
  if (points.length === 0 || (baseline === null && points.every(({ score }) => score === null))) return null;
  return chartPng({ campaign: campaign.id, direction, baseline, target, points });
}

export async function chartPng(scores: Scores): Promise<Uint8Array> {
  const { renderAsync } = await import("@resvg/resvg-js");
  // A server or a container often has no fonts, so the chart brings its own and looks for no other.
  const fontFiles = [createRequire(import.meta.url).resolve("dejavu-fonts-ttf/ttf/DejaVuSans.ttf")];
  const font = { fontFiles, loadSystemFonts: false, defaultFontFamily: "DejaVu Sans" };
  return (await renderAsync(chartSvg(scores), { font, fitTo: { mode: "zoom", value: 2 } })).asPng();
}
