// "Where time was lost": mpiexec's findings, with links into the timeline.
"use strict";
/* global byId, element, faint, link, folded */
/* exported showLosses */

const OPEN_LOSSES = 3, LEAST_STARVED_PERCENT = 20;

function describeLoss(timeline, loss) {
    const showCause = () => {
        timeline.setSelection({...loss.cause, loss});
        timeline.present();
    };
    return element("p", element("b", `${loss.title}.`), ` ${loss.text} ${loss.advice} `,
                   loss.call >= 0 ? link("Show the longest wait", () => timeline.reveal(loss.call)) : "",
                   " ", loss.cause ? link("Show the cause", showCause) : "");
}

function showLosses(run, timeline) {
    const paragraphs = run.losses.map(loss => describeLoss(timeline, loss));
    const smaller = paragraphs.splice(OPEN_LOSSES);
    if (smaller.length)
        paragraphs.push(folded(`and ${smaller.length} more`, ...smaller));
    if (!paragraphs.length)
        paragraphs.push(element("p", run.lanes.some(lane => lane.stuckAt >= 0) ?
            "Some calls never returned. Before that, little time was lost." :
            "No line lost much time once the ranks had started."));
    // That slows a run down even if nobody waits.
    if (run.starvedPercent >= LEAST_STARVED_PERCENT)
        paragraphs.push(faint(`For ${run.starvedPercent}% of their time, ranks are drawn as computing ` +
                              "but had no core. --simulate takes that out."));
    byId("losses").replaceChildren(...paragraphs);
}
