// What is said of the job as a whole: its totals, its report, and the legend.
"use strict";
/* global byId, duration, size, percent, counted */
/* exported showHeading */

function showHeading(run) {
    const {all, calls, time, waiting} = run.totals;
    const core = run.isSimulated ? "simulated core" : "core";
    document.title = byId("command").textContent = run.programs.join(" ");
    byId("summary").textContent =
        `${counted(run.ranks, "rank")} on ${counted(run.cores, core)}, ${duration(run.end)}, ` +
        `${counted(calls, "MPI call")}: ${percent(all - time, all)} computing, ` +
        `${percent(time - waiting, all)} communicating, ${percent(waiting, all)} waiting.` +
        (run.bandwidth ? ` Network: ${duration(run.latency * 1e9)}, ${size(run.bandwidth)}/s.` : "") +
        (run.status ? ` The job ended with status ${run.status}.` : "");
    // A long report would push the timeline out of sight, so only its first line goes above it.
    byId("headline").textContent = run.report.split("\n", 1)[0];
    byId("report").textContent = run.report;
    byId("trouble").hidden = byId("report").hidden = !run.report;
    Object.assign(byId("cut"), {hidden: !run.isCut, textContent:
        `The timeline is cut off after ${duration(run.logEnd)} of ${duration(run.end)}, when the ` +
        "trace's memory was full. The totals, the call sites and the matrix cover the whole run. " +
        "Trace a shorter run, or raise CHALK_TRACE_MEMORY."});
    byId("key-collective").hidden = !run.spots.some(spot => spot.isCollective);
    byId("key-epoch").hidden = !run.epochs.length;
    byId("key-stuck").hidden = !run.lanes.some(lane => lane.stuckAt >= 0);
    byId("key-fate").hidden = !run.lanes.some(lane => lane.fate);
    byId("key-path").hidden = !run.criticalPath.count;
    byId("key-arrows").hidden = !run.arrows.count;
}
