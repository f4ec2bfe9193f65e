// Starts the page. The run's data comes after this script, at the end of the file.
"use strict";
/* global byId, readRun, findCauses, Timeline, showHeading, showCall, showLosses, showSites, showMatrix */

addEventListener("DOMContentLoaded", () => {
    const run = readRun(byId("run").textContent);
    byId("run").remove();
    run.causes = findCauses(run);
    showHeading(run);
    window.timeline = new Timeline(run, (call, arrows) => showCall(run, call, arrows));
    showLosses(run, window.timeline);
    showSites(run, window.timeline);
    showMatrix(run);
    // In a job that went wrong, the call to look at is one that failed or never returned.
    const troubled = run.lanes.filter(lane => lane.stuckAt >= 0 && lane.limit > lane.first);
    const lane = troubled.find(each => each.fate) || troubled[0];
    window.timeline.select(lane && !run.isCut ? lane.limit - 1 : -1);
});
