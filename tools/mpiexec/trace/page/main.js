// Starts the page. The run's data comes after this script, at the end of the file.
"use strict";
/* global byId, readRun, Timeline, listenToPointer, listenToKeys, openTimeline, showHeading, showLosses,
   showSites, showMatrix */

addEventListener("DOMContentLoaded", () => {
    const run = readRun(byId("run").textContent);
    byId("run").remove();
    const timeline = window.timeline = new Timeline(run);
    showHeading(run);
    showLosses(run, timeline);
    showSites(run, timeline);
    showMatrix(run);
    listenToPointer(timeline);
    listenToKeys(timeline);
    addEventListener("resize", () => timeline.change({}));
    openTimeline(timeline);
});
